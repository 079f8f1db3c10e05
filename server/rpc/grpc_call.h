#pragma once

#include <atomic>
#include <list>

#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/byte_buffer.h>

#include "server/rpc/grpc_event.h"
#include "server/rpc/grpc_service.h"

namespace firth {

// One call over gRPC, from its headers to the last byte of its reply. To the client it is unary.
// Here it is a stream, because gRPC would read a unary call's whole message before showing its
// headers. All but the steps of IncomingCall belong to the thread of its completion queue.
class GrpcCall final : public IncomingCall {
 public:
  using Stream = grpc::ServerAsyncReader<grpc::ByteBuffer, grpc::ByteBuffer>;

  // The event loop that a call belongs to.
  class Owner {
   public:
    // The call has been given to a client. It then goes on by itself.
    virtual void Accepted(GrpcCall& call) = 0;
    // Whether it takes over a refusal for lack of room, to call SendRefusal soon. Thread-safe.
    virtual bool Postpones(GrpcCall& call) = 0;
    virtual void Destroy(GrpcCall& call) = 0;

   protected:
    ~Owner() = default;
  };

  // `uploads` limits what requests that are still arriving may take of the dispatcher's budget.
  GrpcCall(Owner& owner, Dispatcher& dispatcher, MemoryBudget& uploads, const GrpcOptions& options,
           const google::protobuf::MethodDescriptor& method);

  const google::protobuf::MethodDescriptor& method() const { return method_; }
  // For asking gRPC for the next call of the method.
  grpc::ServerContext& context() { return context_; }
  Stream& stream() { return stream_; }
  GrpcEvent& arrival() { return arrived_; }

  void SendRefusal() { Send(refusal_); }
  // To be called each `interval`. It charges for a request that is slow to arrive, and ends a
  // transfer that has taken too long.
  void Sweep(std::chrono::duration<double> interval);

  uint64_t caller() const override;
  Clock::time_point deadline() const override { return deadline_; }
  bool cancelled() const override { return cancelled_; }
  size_t request_bytes() const override { return body_.Length(); }
  Status Decode(google::protobuf::Message& request, Reservation& memory) override;
  Status Encode(const google::protobuf::Message& response, Reservation memory) override;
  void Finish(const Status& status) override;

  std::list<GrpcCall>::iterator position;  // In its owner's list.

 private:
  enum class Phase : uint8_t { kUnused, kReading, kDispatched, kWriting, kRefused };

  void OnArrived(bool ok);
  void OnRead(bool ok);
  void OnDone();
  void Refuse(const Status& status);
  void SendOrPostpone(const Status& status);
  void Send(const Status& status);
  void EndEvent();

  Owner& owner_;
  Dispatcher& dispatcher_;
  const GrpcOptions& options_;
  const google::protobuf::MethodDescriptor& method_;
  Reservation upload_;
  Reservation memory_;     // For `body_`.
  grpc::ByteBuffer body_;  // The request, and then the reply.
  grpc::ServerContext context_;
  Stream stream_{&context_};
  Clock::time_point deadline_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<Phase> phase_ = Phase::kUnused;
  Status refusal_;
  int events_left_ = 0;
  size_t sweeps_ = 0;  // In the present transfer.
  GrpcEvent arrived_{[this](bool ok) { OnArrived(ok); }};
  GrpcEvent read_{[this](bool ok) { OnRead(ok); }};
  GrpcEvent written_{[this](bool) { EndEvent(); }};
  GrpcEvent done_{[this](bool) { OnDone(); }};
};

}  // namespace firth
