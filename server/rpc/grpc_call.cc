#include "server/rpc/grpc_call.h"

#include <algorithm>

#include "server/query/limits.h"
#include "server/rpc/wire.h"

namespace firth {
namespace {

// gRPC's own state for a call.
constexpr size_t kCallBytes = size_t{8} << 10;

}  // namespace

GrpcCall::GrpcCall(Owner& owner, Dispatcher& dispatcher, MemoryBudget& uploads,
                   const GrpcOptions& options, const google::protobuf::MethodDescriptor& method)
    : owner_(owner),
      dispatcher_(dispatcher),
      options_(options),
      method_(method),
      upload_(uploads),
      memory_(dispatcher.budget()) {
  context_.AsyncNotifyWhenDone(&done_);
}

void GrpcCall::OnArrived(bool ok) {
  if (!ok) return owner_.Destroy(*this);  // The server is shutting down.
  owner_.Accepted(*this);
  events_left_ += 2;  // The reply written, and the call done.
  deadline_ = context_.deadline();
  Status status;
  if (options_.authenticate) {
    const auto& headers = context_.client_metadata();
    const auto header = headers.find("authorization");
    status = options_.authenticate(
        header == headers.end() ? ""
                                : std::string_view(header->second.data(), header->second.size()));
  }
  if (status.ok()) status = memory_.Resize(kCallBytes);
  if (!status.ok()) return Refuse(status);
  phase_ = Phase::kReading;
  ++events_left_;
  stream_.Read(&body_, &read_);
}

void GrpcCall::Sweep(std::chrono::duration<double> interval) {
  const Phase phase = phase_;
  if (phase != Phase::kReading && phase != Phase::kWriting) return;
  // gRPC does not say how long a message is until it has all of it. Most come with their headers,
  // so one that has not is charged as the longest.
  constexpr size_t kFreeSweeps = 1;
  if (++sweeps_ == kFreeSweeps + 1 && phase == Phase::kReading) {
    const size_t longest = std::min(limits::kRequestBytes, dispatcher_.budget().limit() / 8);
    Status status = upload_.Resize(longest);
    if (status.ok()) status = memory_.Grow(longest);
    if (!status.ok()) return Refuse(status);
  }
  if (sweeps_ * interval.count() > options_.transfer_seconds) {
    sweeps_ = 0;
    context_.TryCancel();
  }
}

void GrpcCall::OnRead(bool ok) {
  sweeps_ = 0;
  upload_.ShrinkTo(0);
  if (phase_ == Phase::kReading) {
    // A message that came in pieces is copied into one, to be parsed.
    const Status status = ok ? memory_.Resize(kCallBytes + 2 * body_.Length())
                             : absl::CancelledError("the request did not arrive");
    if (status.ok()) {
      phase_ = Phase::kDispatched;
      dispatcher_.Dispatch(method_, *this);
    } else {
      Refuse(status);
    }
  }
  if (phase_ == Phase::kRefused) body_.Clear();
  EndEvent();
}

uint64_t GrpcCall::caller() const { return std::hash<std::string>()(context_.peer()); }

Status GrpcCall::Decode(google::protobuf::Message& request, Reservation& memory) {
  grpc::Slice whole;
  if (!body_.TrySingleSlice(&whole).ok() && !body_.DumpToSingleSlice(&whole).ok())
    return Invalid("the request cannot be decompressed");
  body_.Clear();
  memory_.ShrinkTo(kCallBytes + whole.size());
  Status status =
      ParseWithin(memory, {reinterpret_cast<const char*>(whole.begin()), whole.size()}, request);
  whole = grpc::Slice();
  memory_.ShrinkTo(kCallBytes);
  return status;
}

Status GrpcCall::Encode(const google::protobuf::Message& response, Reservation memory) {
  grpc::Slice encoded(response.ByteSizeLong());
  response.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(encoded.begin()));
  body_ = grpc::ByteBuffer(&encoded, 1);
  memory_.Absorb(std::move(memory));
  return OkStatus();
}

void GrpcCall::Finish(const Status& status) {
  if (!status.ok()) {
    body_.Clear();
    memory_.ShrinkTo(kCallBytes);
  }
  phase_ = Phase::kWriting;
  SendOrPostpone(status);
}

void GrpcCall::Refuse(const Status& status) {
  phase_ = Phase::kRefused;
  dispatcher_.CountRefusal(method_, status);
  Send(status);
}

void GrpcCall::SendOrPostpone(const Status& status) {
  if (absl::IsResourceExhausted(status)) {
    refusal_ = status;
    if (owner_.Postpones(*this)) return;
  }
  Send(status);
}

void GrpcCall::Send(const Status& status) {
  if (status.ok()) return stream_.Finish(body_, grpc::Status::OK, &written_);
  stream_.FinishWithError({static_cast<grpc::StatusCode>(status.code()), MessageOf(status)},
                          &written_);
}

void GrpcCall::OnDone() {
  cancelled_ = context_.IsCancelled();
  EndEvent();
}

void GrpcCall::EndEvent() {
  // OnDone may come before OnArrived, and then takes the count below zero.
  if (--events_left_ == 0) owner_.Destroy(*this);
}

}  // namespace firth
