#include "server/rpc/grpc_service.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <list>
#include <thread>
#include <utility>

#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>

#include "server/query/limits.h"
#include "server/rpc/grpc_call.h"
#include "server/rpc/health_service.h"
#include "server/rpc/refusal_pacer.h"

namespace firth {

// What gRPC generates for a service whose methods are all raw streams, made from the descriptor.
class RawService final : public grpc::Service {
 public:
  RawService() {
    const auto& service = Dispatcher::service();
    for (int i = 0; i < service.method_count(); ++i) {
      paths_.push_back(fmt::format("/{}/{}", service.full_name(), service.method(i)->name()));
      AddMethod(new grpc::internal::RpcServiceMethod(
          paths_.back().c_str(), grpc::internal::RpcMethod::CLIENT_STREAMING, nullptr));
      MarkMethodRaw(i);
    }
  }

  void Request(GrpcCall& call, grpc::ServerCompletionQueue& queue) {
    RequestAsyncClientStreaming(call.method().index(), &call.context(), &call.stream(), &queue,
                                &queue, &call.arrival());
  }

 private:
  std::deque<std::string> paths_;
};

// One thread and the calls of its completion queue.
class GrpcLoop final : GrpcCall::Owner {
 public:
  GrpcLoop(RawService& service, Dispatcher& dispatcher, MemoryBudget& uploads,
           const GrpcOptions& options, std::unique_ptr<grpc::ServerCompletionQueue> queue)
      : service_(service),
        dispatcher_(dispatcher),
        uploads_(uploads),
        options_(options),
        queue_(std::move(queue)) {}

  ~GrpcLoop() { Stop(); }

  void Stop() {
    if (std::exchange(stopped_, true)) return;
    queue_->Shutdown();
    thread_.joinable() ? thread_.join() : Run();
  }

  grpc::ServerCompletionQueue& queue() { return *queue_; }

  void Start() {
    for (int i = 0; i < Dispatcher::service().method_count(); ++i)
      Await(*Dispatcher::service().method(i));
    thread_ = std::jthread([this] { Run(); });
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds kSweepInterval{25};

  void Await(const google::protobuf::MethodDescriptor& method) {
    GrpcCall& call =
        calls_.emplace_front(static_cast<Owner&>(*this), dispatcher_, uploads_, options_, method);
    call.position = calls_.begin();
    service_.Request(call, *queue_);
  }

  void Accepted(GrpcCall& call) override { Await(call.method()); }
  void Destroy(GrpcCall& call) override { calls_.erase(call.position); }

  bool Postpones(GrpcCall& call) override { return running == this && refusals_.Add(call); }

  gpr_timespec Timeout() const {
    if (!refusals_.empty()) return gpr_time_from_millis(RefusalPacer::kTick.count(), GPR_TIMESPAN);
    const bool idle = calls_.size() <= awaited_;
    return idle ? gpr_inf_future(GPR_CLOCK_MONOTONIC)
                : gpr_time_from_millis(kSweepInterval.count(), GPR_TIMESPAN);
  }

  void Run() {
    running = this;
    for (Clock::time_point next_sweep = Clock::now();;) {
      void* event = nullptr;
      bool ok = false;
      const auto outcome = queue_->AsyncNext(&event, &ok, Timeout());
      if (outcome == grpc::CompletionQueue::SHUTDOWN) return;
      if (outcome == grpc::CompletionQueue::GOT_EVENT) static_cast<GrpcEvent*>(event)->Complete(ok);
      const Clock::time_point now = Clock::now();
      refusals_.SendDue(now);
      if (now < next_sweep) continue;
      next_sweep = now + kSweepInterval;
      for (GrpcCall& call : calls_) call.Sweep(kSweepInterval);
    }
  }

  static inline thread_local const GrpcLoop* running = nullptr;

  RawService& service_;
  Dispatcher& dispatcher_;
  MemoryBudget& uploads_;
  const GrpcOptions& options_;
  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::list<GrpcCall> calls_;  // Those in progress, and for each method one that awaits a client.
  const size_t awaited_ = Dispatcher::service().method_count();
  RefusalPacer refusals_;
  bool stopped_ = false;
  std::jthread thread_;
};

class GrpcService::Impl {
 public:
  Impl(GrpcOptions chosen, size_t upload_bytes)
      : options(std::move(chosen)), uploads(upload_bytes), health(options.serving) {}

  const GrpcOptions options;
  MemoryBudget uploads;
  RawService service;
  HealthService health;
  std::list<GrpcLoop> loops;
};

GrpcService::GrpcService(Dispatcher& dispatcher, GrpcOptions options, grpc::ServerBuilder& builder)
    : impl_(std::make_unique<Impl>(std::move(options), dispatcher.budget().limit() / 2)) {
  builder.RegisterService(&impl_->health);
  builder.RegisterService(&impl_->service);
  builder.SetMaxReceiveMessageSize(limits::kRequestBytes);
  // gRPC would widen each stream's window to megabytes, and buffer that much of a call that is
  // being refused. A call that is being read still gets a megabyte at a time.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  // Reservations normally keep gRPC far below this. It is for what they cannot see: gRPC buffers a
  // message that is over the limit before it refuses it.
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(
      std::max(dispatcher.budget().limit(), 4 * limits::kRequestBytes)));
  for (size_t i = 0; i < impl_->options.threads; ++i) {
    impl_->loops.emplace_back(impl_->service, dispatcher, impl_->uploads, impl_->options,
                              builder.AddCompletionQueue());
  }
}

GrpcService::~GrpcService() = default;

void GrpcService::Start() {
  for (GrpcLoop& loop : impl_->loops) loop.Start();
  impl_->health.Start(impl_->loops.front().queue());
}

void GrpcService::UpdateHealth() { impl_->health.Update(); }

void GrpcService::EndWatches() { impl_->health.EndWatches(); }

void GrpcService::Stop() {
  for (GrpcLoop& loop : impl_->loops) loop.Stop();
}

}  // namespace firth
