#include "server/host/host.h"

#include <future>

#include <grpcpp/grpcpp.h>

#include "lib/simd/vector_ops.h"
#include "lib/text/small_files.h"
#include "server/http/gateway.h"
#include "server/query/limits.h"

namespace firth {
namespace {

// Nothing for a listener that is off.
StatusOr<std::optional<Address>> CheckedAddress(const std::string& text,
                                                const HostOptions& options) {
  if (text.empty()) return std::optional<Address>();
  FIRTH_ASSIGN_OR_RETURN(const Address address, Address::Parse(text));
  const bool guarded = !options.tls.certificate.empty() &&
                       (!options.tls.client_ca.empty() || !options.token_file.empty());
  if (IsLoopback(address.host) || guarded || options.insecure) return std::optional(address);
  return Invalid(
      "{} is beyond loopback: give --tls-cert and --tls-key with --token-file or --tls-client-ca, "
      "or "
      "pass --insecure if the network is trusted",
      address.ToString());
}

StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsFrom(const TlsFiles& tls) {
  if (tls.certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls.client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                            : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  auto& pair = options.pem_key_cert_pairs.emplace_back();
  FIRTH_ASSIGN_OR_RETURN(pair.cert_chain, ReadText(tls.certificate));
  FIRTH_ASSIGN_OR_RETURN(pair.private_key, ReadText(tls.key));
  FIRTH_ASSIGN_OR_RETURN(options.pem_root_certs, ReadText(tls.client_ca));
  return grpc::SslServerCredentials(options);
}

CatalogOptions WithBudget(CatalogOptions options, MemoryBudget& budget) {
  options.memory = &budget;
  return options;
}

}  // namespace

Host::Host(const Store& store, HostOptions options, Log& log)
    : options_(std::move(options)),
      log_(log),
      budget_(options_.catalog.serving ? options_.memory_bytes : SIZE_MAX),
      catalog_(store, WithBudget(options_.catalog, budget_), log),
      dispatcher_(catalog_, budget_, options_.service, log) {}

StatusOr<std::unique_ptr<Host>> Host::Start(const Store& store, HostOptions options, Log& log) {
  const TlsFiles tls = options.tls;
  if (tls.certificate.empty() != tls.key.empty() || (!tls.client_ca.empty() && tls.key.empty())) {
    return Invalid("TLS needs both --tls-cert and --tls-key");
  }
  FIRTH_ASSIGN_OR_RETURN(const auto address, CheckedAddress(options.listen, options));
  FIRTH_ASSIGN_OR_RETURN(const auto metrics, CheckedAddress(options.metrics, options));
  FIRTH_ASSIGN_OR_RETURN(const auto http, CheckedAddress(options.http, options));
  options.catalog.serving = address.has_value();
  FIRTH_RETURN_IF_ERROR(store.Names().status());

  std::unique_ptr<Host> host(new Host(store, std::move(options), log));
  if (!host->options_.token_file.empty()) {
    FIRTH_ASSIGN_OR_RETURN(host->tokens_, Tokens::Read(host->options_.token_file));
  }
  if (address) host->catalog_.Refresh();
  FIRTH_RETURN_IF_ERROR(host->StartGrpc(address));
  if (!address) return host;
  const Tokens& tokens = host->tokens_;
  if (http) {
    constexpr size_t kHttpThreads = 128;  // Each open connection holds one.
    const auto answer = [self = host.get(),
                         gateway = Gateway(host->InProcessChannel())](const HttpRequest& request) {
      std::optional<HttpReply> reply = gateway.Answer(request);
      return reply ? *std::move(reply) : self->AnswerOperator(request);
    };
    FIRTH_ASSIGN_OR_RETURN(host->http_,
                           HttpListener::Start(*http, tls, tokens, kHttpThreads, answer));
  }
  if (metrics) {
    FIRTH_ASSIGN_OR_RETURN(host->metrics_,
                           HttpListener::Start(*metrics, tls, tokens, 4,
                                               std::bind_front(&Host::AnswerOperator, host.get())));
  }
  host->maintenance_.emplace(host->catalog_, host->options_.maintenance, log,
                             [self = host.get()] { self->UpdateHealth(); });
  const auto address_of = [](const auto& listener) {
    return listener ? listener->address().ToString() : "";
  };
  log.Info("listening", {{"address", host->address()},
                         {"http", address_of(host->http_)},
                         {"metrics", address_of(host->metrics_)},
                         {"threads", std::to_string(host->options_.catalog.threads)},
                         {"instructions", simd::TargetName()}});
  return host;
}

Status Host::StartGrpc(const std::optional<Address>& address) {
  grpc::ServerBuilder builder;
  service_ = std::make_unique<GrpcService>(
      dispatcher_,
      GrpcOptions{.threads = std::max<size_t>(1, options_.catalog.threads / 2),
                  .authenticate = [this](std::string_view header) { return tokens_.Check(header); },
                  .serving = [this] { return !leaving_ && !catalog_.Current().empty(); }},
      builder);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 4096);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                             static_cast<int>(1000 * options_.connection_age_seconds));
  int port = 0;
  if (address) {
    FIRTH_ASSIGN_OR_RETURN(const auto credentials, CredentialsFrom(options_.tls));
    builder.AddListeningPort(address->ToString(), credentials, &port);
  }
  server_ = builder.BuildAndStart();
  if (!server_) {
    return Error(
        StatusCode::kUnavailable, "cannot listen on {}: is it in use{}?", options_.listen,
        options_.tls.key.empty() ? "" : ", or are the TLS files not a PEM certificate and its key");
  }
  if (address) address_ = Address{address->host, port}.ToString();
  service_->Start();
  return OkStatus();
}

void Host::UpdateHealth() { service_->UpdateHealth(); }

void Host::AnnounceShutdown() {
  leaving_ = true;
  UpdateHealth();
}

HttpReply Host::AnswerOperator(const HttpRequest& request) const {
  if (request.path == "/healthz") {
    const bool serving = !leaving_ && !catalog_.Current().empty();
    return {serving ? 200 : 503, serving ? "SERVING\n" : "NOT_SERVING\n", "text/plain"};
  }
  if (request.path != "/metrics") return ErrorReply(absl::NotFoundError("there is no such page"));
  if (const Status status = tokens_.Check(request.authorization); !status.ok())
    return ErrorReply(status);
  return {200, RenderMetrics(), "text/plain; version=0.0.4"};
}

std::shared_ptr<grpc::Channel> Host::InProcessChannel() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return server_->InProcessChannel(arguments);
}

Host::~Host() {
  if (!server_) return;
  AnnounceShutdown();
  const auto deadline = std::chrono::system_clock::now() +
                        std::chrono::milliseconds(std::lround(1000 * options_.drain_seconds));
  // HTTP requests become gRPC calls, so they drain first.
  const auto http_drained = std::async(std::launch::async, [this] { http_.reset(); });
  http_drained.wait_until(deadline);
  service_->EndWatches();
  server_->Shutdown(deadline);
  server_->Wait();
  service_->Stop();
  maintenance_.reset();
  metrics_.reset();
  log_.Info("stopped");
}

}  // namespace firth
