#include "server/rpc/dispatcher.h"

#include <array>
#include <optional>
#include <vector>

#include <google/protobuf/arena.h>

#include "lib/base/array.h"
#include "lib/text/json.h"
#include "server/query/handlers.h"
#include "server/rpc/lane.h"
#include "server/rpc/metrics.h"

namespace firth {

using google::protobuf::MethodDescriptor;

class Dispatcher::Impl {
 public:
  Impl(Catalog& catalog, MemoryBudget& budget, DispatcherOptions options, Log& log);
  ~Impl();

  void Dispatch(const MethodDescriptor& method, IncomingCall& call);
  void CountRefusal(const MethodDescriptor& method, const Status& status);
  MemoryBudget& budget() const { return engine_.budget; }
  std::string RenderMetrics() const;

 private:
  class Task;

  struct Method {
    std::string name;
    const Handler* handler;
    Metrics::Method metrics;
  };

  void Record(const Method& method, const Status& status, double seconds,
              const Handler::Message* request);
  WorkQueue& QueueOf(Lane lane) { return *queues_[static_cast<size_t>(lane)]; }

  const DispatcherOptions options_;
  Log& log_;
  Engine engine_;
  Metrics metrics_;
  std::vector<Method> methods_;  // In the service's order.
  std::array<std::optional<WorkQueue>, kLaneCount> queues_;
};

// A call on its way through its steps. Each step names the lane of the next, and the task goes on
// where it is unless that lane is a slower one. It deletes itself when it finishes.
class Dispatcher::Impl::Task final : public WorkQueue::Job {
 public:
  Task(Impl& owner, const Method& method, IncomingCall& call)
      : owner_(owner),
        method_(method),
        call_(call),
        needed_(LaneForRequest(call.request_bytes())),
        memory_(owner.budget()),
        reply_memory_(owner.budget()),
        arena_(ArenaFrom(first_block_)) {}

  IncomingCall::Clock::time_point deadline() const override { return call_.deadline(); }
  bool abandoned() const override { return call_.cancelled() || Expired(); }

  void Run() override {
    Status status;
    while (status.ok() && step_ != nullptr) {
      if (lane_ != Lane::kInline && abandoned()) return Finish(absl::CancelledError());
      if (MustMove()) return Move();
      status = RunStep();
    }
    Finish(status);
  }

 private:
  using Step = Status (Task::*)();

  // A small call's messages need no allocation, and a large one's go back to the system at its end.
  static google::protobuf::ArenaOptions ArenaFrom(std::span<char> first_block) {
    google::protobuf::ArenaOptions options;
    options.initial_block = first_block.data();
    options.initial_block_size = first_block.size();
    options.start_block_size = first_block.size();
    options.max_block_size = size_t{64} << 10;
    return options;
  }

  bool Expired() const { return call_.deadline() < IncomingCall::Clock::now(); }

  bool MustMove() const {
    // The threads that load are kept for that.
    return lane_ == Lane::kLoad ? needed_ != Lane::kLoad && needed_ != Lane::kInline
                                : needed_ > lane_;
  }

  void Move() {
    static const Status kBusy = absl::ResourceExhaustedError("the server is busy: try again later");
    lane_ = needed_;
    const uint64_t key =
        lane_ == Lane::kLoad ? std::hash<std::string>()(ref_.ToString()) : call_.caller();
    if (!owner_.QueueOf(lane_).Submit(key, *this)) Finish(kBusy);
  }

  Status RunStep() {
    try {
      return CatchDamage([this] { return (this->*std::exchange(step_, nullptr))(); });
    } catch (const std::bad_alloc&) {
      return absl::ResourceExhaustedError("the server is out of memory");
    } catch (const std::exception& error) {
      owner_.log_.Error("call failed", {{"method", method_.name}, {"reason", error.what()}});
      return absl::InternalError("the call failed: see the server's log");
    }
  }

  Status Then(Step step, Lane lane) {
    step_ = step;
    needed_ = lane;
    return OkStatus();
  }

  Status Decode() {
    FIRTH_RETURN_IF_ERROR(memory_.Grow(sizeof(Task)));
    request_ = method_.handler->request_prototype->New(&arena_);
    FIRTH_RETURN_IF_ERROR(call_.Decode(*request_, memory_));
    FIRTH_ASSIGN_OR_RETURN(std::optional<SpaceRef> ref, method_.handler->version(*request_));
    if (ref) snapshot_ = owner_.engine_.catalog.Find(*ref);
    if (!ref || snapshot_) return Then(&Task::Admit, needed_);
    ref_ = *std::move(ref);
    return Then(&Task::Load, Lane::kLoad);
  }

  Status Load() {
    FIRTH_ASSIGN_OR_RETURN(snapshot_, owner_.engine_.catalog.Load(ref_));
    return Then(&Task::Admit, Lane::kLoad);
  }

  Status Admit() {
    Cost cost(snapshot_.get());
    FIRTH_RETURN_IF_ERROR(method_.handler->estimate(cost, *request_));
    pass_bytes_ = cost.pass_bytes();
    // As one reservation first, so that a call which could never fit is told so.
    const size_t held = memory_.bytes() + cost.working_bytes();
    const size_t reply = cost.reply_bytes() * call_.reply_expansion();
    FIRTH_RETURN_IF_ERROR(memory_.Resize(held + reply));
    reply_memory_ = memory_.Split(reply);
    return Then(&Task::Respond, LaneFor(cost));
  }

  Status Respond() {
    Handler::Message& response = *method_.handler->response_prototype->New(&arena_);
    Call call(
        owner_.engine_, snapshot_.get(), [this] { return lane_ != Lane::kInline && abandoned(); },
        pass_bytes_);
    const Status status = method_.handler->respond(call, *request_, response);
    if (snapshot_) owner_.metrics_.CountUsage(snapshot_->ref.name, call.usage);
    FIRTH_RETURN_IF_ERROR(status);
    FIRTH_RETURN_IF_ERROR(reply_memory_.Resize(response.ByteSizeLong() * call_.reply_expansion()));
    return call_.Encode(response, std::move(reply_memory_));
  }

  void Finish(Status status) {
    if (absl::IsCancelled(status)) {
      status = Expired() ? absl::DeadlineExceededError("the deadline passed")
                         : absl::CancelledError("the call was abandoned");
    }
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - arrived_;
    owner_.Record(method_, status, seconds.count(), request_);
    // A caller who has its answer must find the memory free for its next call.
    IncomingCall& call = call_;
    delete this;
    call.Finish(status);
  }

  Impl& owner_;
  const Method& method_;
  IncomingCall& call_;
  const std::chrono::steady_clock::time_point arrived_ = std::chrono::steady_clock::now();
  Step step_ = &Task::Decode;
  Lane lane_ = Lane::kInline;
  Lane needed_;
  Reservation memory_;
  Reservation reply_memory_;
  size_t pass_bytes_ = 0;
  SpaceRef ref_;
  Catalog::Handle snapshot_;
  alignas(8) std::array<char, 3072> first_block_;
  google::protobuf::Arena arena_;
  Handler::Message* request_ = nullptr;
};

Dispatcher::Impl::Impl(Catalog& catalog, MemoryBudget& budget, DispatcherOptions options, Log& log)
    : options_(options), log_(log), engine_(catalog, budget) {
  for (int i = 0; i < service().method_count(); ++i) {
    const MethodDescriptor& method = *service().method(i);
    const std::string name(method.name());
    methods_.push_back({name, Handler::Of(method), metrics_.AddMethod(name)});
  }
  for (size_t lane = 1; lane < kLaneCount; ++lane) {
    queues_[lane].emplace(QueueOptionsOf(static_cast<Lane>(lane), catalog.options().threads,
                                         options.queue, catalog.options().serving));
  }
}

Dispatcher::Impl::~Impl() {
  // A task may still move to any lane, until none holds one.
  const auto holds = [](const std::optional<WorkQueue>& queue) {
    return queue && queue->held() > 0;
  };
  for (int quiet_rounds = 0; quiet_rounds < 2;) {
    quiet_rounds = std::ranges::any_of(queues_, holds) ? 0 : quiet_rounds + 1;
    if (quiet_rounds == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void Dispatcher::Impl::Dispatch(const MethodDescriptor& method, IncomingCall& call) {
  const Method& own = methods_[method.index()];
  if (own.handler == nullptr) {
    const Status status = Error(StatusCode::kUnimplemented, "there is no call {}", own.name);
    CountRefusal(method, status);
    return call.Finish(status);
  }
  own.metrics.Started();
  (new Task(*this, own, call))->Run();
}

void Dispatcher::Impl::CountRefusal(const MethodDescriptor& method, const Status& status) {
  methods_[method.index()].metrics.Started();
  Record(methods_[method.index()], status, 0, nullptr);
}

void Dispatcher::Impl::Record(const Method& method, const Status& status, double seconds,
                              const Handler::Message* request) {
  method.metrics.Handled(status.code(), seconds);
  if (!options_.log_calls && !options_.log_queries) return;
  // An error's message can hold the caller's words, so only its code is logged.
  log_.Info("call", {{"method", method.name},
                     {"code", absl::StatusCodeToString(status.code())},
                     {"seconds", fmt::format("{:.6f}", seconds)},
                     {"request", options_.log_queries && request ? ToJson(*request) : ""}});
}

std::string Dispatcher::Impl::RenderMetrics() const {
  size_t held = 0;
  for (const std::optional<WorkQueue>& queue : queues_) held += queue ? queue->held() : 0;
  return metrics_.Render(engine_, held);
}

Dispatcher::Dispatcher(Catalog& catalog, MemoryBudget& budget, DispatcherOptions options, Log& log)
    : impl_(std::make_unique<Impl>(catalog, budget, options, log)) {}

Dispatcher::~Dispatcher() = default;

const google::protobuf::ServiceDescriptor& Dispatcher::service() {
  return *v1::Vector::descriptor()->file()->service(0);
}

void Dispatcher::Dispatch(const MethodDescriptor& method, IncomingCall& call) {
  impl_->Dispatch(method, call);
}

void Dispatcher::CountRefusal(const MethodDescriptor& method, const Status& status) {
  impl_->CountRefusal(method, status);
}

MemoryBudget& Dispatcher::budget() const { return impl_->budget(); }

std::string Dispatcher::RenderMetrics() const { return impl_->RenderMetrics(); }

}  // namespace firth
