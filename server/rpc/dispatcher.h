#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include "lib/base/memory_budget.h"
#include "lib/log/log.h"
#include "server/catalog/catalog.h"

namespace firth {

// One call, as gRPC or HTTP has received it from a caller whose credentials are good. Decoding and
// encoding are steps of the call, so that a large message never holds up the network's thread.
class IncomingCall {
 public:
  using Clock = std::chrono::system_clock;  // gRPC's deadlines are on this clock.

  virtual ~IncomingCall() = default;

  // The same for all calls of one connection. Callers take turns.
  virtual uint64_t caller() const = 0;
  virtual Clock::time_point deadline() const = 0;
  // Whether the caller has gone. Any thread may ask, and often.
  virtual bool cancelled() const = 0;

  // The size of the body, for which the transport holds a reservation of its own.
  virtual size_t request_bytes() const = 0;
  // Grows `memory` by what the message will take, fills it, and lets go of the body.
  virtual Status Decode(google::protobuf::Message& request, Reservation& memory) = 0;

  // The most bytes that Encode needs for each byte of the reply's Protobuf encoding.
  virtual size_t reply_expansion() const { return 1; }
  // Writes the reply's body, and keeps `memory` until that has been sent. `memory` already covers
  // reply_expansion() times the reply: shrink it to the body.
  virtual Status Encode(const google::protobuf::Message& response, Reservation memory) = 0;

  // Always the last step, and the only one for a call that is refused. Sends the body if `status`
  // is OK. It runs inside Dispatch for a cheap call, and otherwise later on a worker.
  virtual void Finish(const Status& status) = 0;
};

struct DispatcherOptions {
  size_t queue = 1024;  // Calls that may wait in each lane.
  bool log_calls = false;
  bool log_queries = false;  // Adds each request's content to its line.
};

// Answers the calls of EmbeddingService for any transport. It estimates each call's time and
// memory, and then refuses it, answers it on the spot, or queues it with others of its size.
// Thread-safe.
class Dispatcher {
 public:
  Dispatcher(Catalog& catalog, MemoryBudget& budget, DispatcherOptions options, Log& log);
  // Finishes the calls that it holds.
  ~Dispatcher();

  static const google::protobuf::ServiceDescriptor& service();

  // Never blocks. `call` must live until its Finish, and is not touched afterwards.
  void Dispatch(const google::protobuf::MethodDescriptor& method, IncomingCall& call);
  // Counts and logs a call that its transport has turned away.
  void CountRefusal(const google::protobuf::MethodDescriptor& method, const Status& status);

  MemoryBudget& budget() const;
  // The text that Prometheus scrapes.
  std::string RenderMetrics() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace firth
