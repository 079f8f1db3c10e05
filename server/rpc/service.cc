#include "server/rpc/service.h"

#include "firth/v1/service.grpc.pb.h"
#include "lib/text/json.h"
#include "server/query/handlers.h"
#include "server/rpc/metrics.h"
#include "server/rpc/work_queue.h"

namespace firth {
namespace {

using google::protobuf::Message;

// A call in flight. gRPC keeps what it points to alive until its reactor is finished.
struct PendingCall {
  grpc::CallbackServerContext* context;
  grpc::ServerUnaryReactor* reactor;
  const Metrics::Method* method;
  const Message* request;
  Message* response;
  Status (*respond)(Call&, const Message&, Message&);
  std::chrono::steady_clock::time_point arrived = std::chrono::steady_clock::now();

  bool Expired() const { return context->deadline() < std::chrono::system_clock::now(); }
  bool Abandoned() const { return context->IsCancelled() || Expired(); }
};

template <typename Request, typename Response>
Status RespondAs(Call& call, const Message& request, Message& response) {
  return Respond(call, static_cast<const Request&>(request), static_cast<Response&>(response));
}

class LanedService final : public Service, public v1::EmbeddingService::CallbackService {
 public:
  LanedService(Engine& engine, ServiceOptions options, Log& log)
      : engine_(engine),
        options_(std::move(options)),
        log_(log),
        heavy_(std::max<size_t>(2, engine.scans.threads() / 2),
               std::min<size_t>(options_.queue, 64)),
        // Enough waiting calls to fill a pass on every scan thread.
        searches_(std::clamp<size_t>(48 * engine.scans.threads(), 64, 1024), options_.queue) {}

  grpc::Service* grpc_service() override { return this; }

  std::string RenderMetrics() const override {
    return metrics_.Render(engine_, searches_.held() + heavy_.held());
  }

 private:
  grpc::ServerUnaryReactor* Start(const PendingCall& pending) {
    pending.method->Started();
    if (const Status status = Authenticate(*pending.context); status.ok()) {
      Run(pending, Lane::kImmediate);
    } else {
      Finish(pending, status);
    }
    return pending.reactor;
  }

  Status Authenticate(const grpc::CallbackServerContext& context) const {
    if (options_.tokens.empty()) return OkStatus();
    const auto header = context.client_metadata().find("authorization");
    if (header == context.client_metadata().end()) return options_.tokens.Check("");
    return options_.tokens.Check({header->second.data(), header->second.size()});
  }

  void Run(const PendingCall& pending, Lane lane) {
    if (lane != Lane::kImmediate && pending.Abandoned())
      return Finish(pending, absl::CancelledError());
    Status status;
    Lane needed = lane;
    try {
      Call call(engine_, lane, [&] { return pending.Abandoned(); });
      status = pending.respond(call, *pending.request, *pending.response);
      needed = call.needed_lane();
    } catch (const std::bad_alloc&) {
      status = absl::ResourceExhaustedError("the server is out of memory");
    } catch (const std::exception& error) {
      log_.Error("call failed", {{"method", pending.method->name}, {"reason", error.what()}});
      status = absl::InternalError("the call failed: see the server's log");
    }
    if (needed == lane) return Finish(pending, status);
    pending.response->Clear();
    WorkQueue& queue = needed == Lane::kSearch ? searches_ : heavy_;
    if (!queue.Submit(pending.request->ByteSizeLong(), pending.context->deadline(),
                      [=, this] { Run(pending, needed); })) {
      Finish(pending, absl::ResourceExhaustedError("the server is busy: try again later"));
    }
  }

  void Finish(const PendingCall& pending, Status status) {
    if (absl::IsCancelled(status) && pending.Expired())
      status = absl::DeadlineExceededError("the deadline passed");
    const std::chrono::duration<double> seconds =
        std::chrono::steady_clock::now() - pending.arrived;
    pending.method->Handled(status.code(), seconds.count());
    // An error's message can hold the caller's words, so only its code is logged.
    if (options_.log_calls || options_.log_queries) {
      log_.Info("call", {{"method", pending.method->name},
                         {"code", absl::StatusCodeToString(status.code())},
                         {"seconds", fmt::format("{:.6f}", seconds.count())},
                         {"request", options_.log_queries ? ToJson(*pending.request) : ""}});
    }
    pending.reactor->Finish({static_cast<grpc::StatusCode>(status.code()), MessageOf(status)});
  }

  Engine& engine_;
  const ServiceOptions options_;
  Log& log_;
  Metrics metrics_;

#define FIRTH_DEFINE_METHOD(Name)                                                                \
  const Metrics::Method Name##_metrics_ = metrics_.AddMethod(#Name);                             \
  grpc::ServerUnaryReactor* Name(grpc::CallbackServerContext* context,                           \
                                 const v1::Name##Request* request, v1::Name##Response* response) \
      override {                                                                                 \
    return Start({context, context->DefaultReactor(), &Name##_metrics_, request, response,       \
                  RespondAs<v1::Name##Request, v1::Name##Response>});                            \
  }
  FIRTH_FOR_EACH_CALL(FIRTH_DEFINE_METHOD)
#undef FIRTH_DEFINE_METHOD

  // Last, so that their threads end first; and searches before heavy calls, which they can start.
  WorkQueue heavy_;
  WorkQueue searches_;
};

}  // namespace

std::unique_ptr<Service> Service::Create(Engine& engine, ServiceOptions options, Log& log) {
  return std::make_unique<LanedService>(engine, std::move(options), log);
}

}  // namespace firth
