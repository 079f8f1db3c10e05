#include "server/rpc/health_service.h"

#include <optional>

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/async_unary_call.h>

#include "health.pb.h"
#include "server/rpc/dispatcher.h"
#include "server/rpc/grpc_event.h"

namespace firth {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

constexpr int kCheck = 0;
constexpr int kWatch = 1;

HealthCheckResponse HealthOf(const HealthCheckRequest& request, bool serving) {
  const bool known =
      request.service().empty() || request.service() == Dispatcher::service().full_name();
  HealthCheckResponse response;
  response.set_status(!known    ? HealthCheckResponse::SERVICE_UNKNOWN
                      : serving ? HealthCheckResponse::SERVING
                                : HealthCheckResponse::NOT_SERVING);
  return response;
}

}  // namespace

// It deletes itself at its end.
struct HealthService::Check {
  void OnArrived(bool ok) {
    if (!ok) return delete this;
    owner.AwaitCheck();
    const HealthCheckResponse response = HealthOf(request, owner.serving_());
    if (response.status() == HealthCheckResponse::SERVICE_UNKNOWN)
      return writer.FinishWithError({grpc::StatusCode::NOT_FOUND, "unknown service"}, &written);
    writer.Finish(response, grpc::Status::OK, &written);
  }

  HealthService& owner;
  grpc::ServerContext context;
  HealthCheckRequest request;
  grpc::ServerAsyncResponseWriter<HealthCheckResponse> writer{&context};
  GrpcEvent arrived{[this](bool ok) { OnArrived(ok); }};
  GrpcEvent written{[this](bool) { delete this; }};
};

struct HealthService::Watch {
  explicit Watch(HealthService& service) : owner(service) { context.AsyncNotifyWhenDone(&done); }

  void OnArrived(bool ok) {
    const MutexLock lock(owner.mutex_);
    if (ok) owner.AwaitWatch();
    busy = false;
    gone |= !ok;
    owner.Advance(*this);
  }

  void Set(bool& flag, bool value) {
    const MutexLock lock(owner.mutex_);
    flag = value;
    owner.Advance(*this);
  }

  HealthService& owner;
  std::list<Watch>::iterator position;
  grpc::ServerContext context;
  HealthCheckRequest request;
  grpc::ServerAsyncWriter<HealthCheckResponse> writer{&context};
  std::optional<HealthCheckResponse::ServingStatus> sent;
  bool busy = true;  // Waiting for a client, or writing.
  bool finished = false;
  bool gone = false;
  GrpcEvent arrived{[this](bool ok) { OnArrived(ok); }};
  GrpcEvent written{[this](bool) { Set(busy, false); }};
  GrpcEvent done{[this](bool) { Set(gone, true); }};
};

HealthService::HealthService(std::function<bool()> serving) : serving_(std::move(serving)) {
  using grpc::internal::RpcMethod;
  using grpc::internal::RpcServiceMethod;
  AddMethod(new RpcServiceMethod("/grpc.health.v1.Health/Check", RpcMethod::NORMAL_RPC, nullptr));
  AddMethod(
      new RpcServiceMethod("/grpc.health.v1.Health/Watch", RpcMethod::SERVER_STREAMING, nullptr));
  MarkMethodAsync(kCheck);
  MarkMethodAsync(kWatch);
}

HealthService::~HealthService() = default;

void HealthService::Start(grpc::ServerCompletionQueue& queue) {
  queue_ = &queue;
  AwaitCheck();
  const MutexLock lock(mutex_);
  AwaitWatch();
}

void HealthService::AwaitCheck() {
  auto* check = new Check{*this};
  RequestAsyncUnary(kCheck, &check->context, &check->request, &check->writer, queue_, queue_,
                    &check->arrived);
}

void HealthService::AwaitWatch() {
  Watch& watch = watches_.emplace_front(*this);
  watch.position = watches_.begin();
  RequestAsyncServerStreaming(kWatch, &watch.context, &watch.request, &watch.writer, queue_, queue_,
                              &watch.arrived);
}

void HealthService::Advance(Watch& watch) {
  if (watch.busy) return;
  if (watch.gone) {
    watches_.erase(watch.position);
    return;
  }
  if (watch.finished) return;
  const HealthCheckResponse response = HealthOf(watch.request, !ending_ && serving_());
  if (std::exchange(watch.sent, response.status()) != response.status()) {
    watch.busy = true;
    watch.writer.Write(response, &watch.written);
  } else if (ending_) {
    watch.busy = watch.finished = true;
    watch.writer.Finish({grpc::StatusCode::UNAVAILABLE, "the server is stopping"}, &watch.written);
  }
}

void HealthService::Update() {
  const MutexLock lock(mutex_);
  // A watch that has gone is erased as soon as it is not busy, so none is erased here.
  for (Watch& watch : watches_) Advance(watch);
}

void HealthService::EndWatches() {
  {
    const MutexLock lock(mutex_);
    ending_ = true;
  }
  Update();
}

}  // namespace firth
