#include "server/host/host.h"

#include <chrono>
#include <cmath>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <utility>

#include "lib/simd/vector_ops.h"
#include "server/host/grpc_listener.h"
#include "server/host/http_listener.h"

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
      "or pass --insecure if the network is trusted",
      address.ToString());
}

CatalogOptions CatalogOptionsOf(const HostOptions& options, MemoryBudget& budget) {
  CatalogOptions catalog = options.catalog;
  catalog.serving = !options.listen.empty();
  catalog.memory = &budget;
  return catalog;
}

}  // namespace

Host::Host(const Store& store, HostOptions options, Log& log)
    : options_(std::move(options)),
      log_(log),
      credentials_(options_.tls, options_.token_file),
      budget_(options_.listen.empty() ? SIZE_MAX : options_.memory_bytes),
      catalog_(store, CatalogOptionsOf(options_, budget_), log),
      dispatcher_(catalog_, budget_, options_.service, log) {}

StatusOr<std::unique_ptr<Host>> Host::Start(const Store& store, HostOptions options, Log& log) {
  const TlsFiles& tls = options.tls;
  if (tls.certificate.empty() != tls.key.empty() || (!tls.client_ca.empty() && tls.key.empty()))
    return Invalid("TLS needs both --tls-cert and --tls-key");
  FIRTH_RETURN_IF_ERROR(store.Names().status());
  Descriptors::RaiseLimit();
  std::unique_ptr<Host> host(new Host(store, std::move(options), log));
  FIRTH_RETURN_IF_ERROR(host->Open());
  return host;
}

Status Host::Open() {
  FIRTH_ASSIGN_OR_RETURN(auto grpc_address, CheckedAddress(options_.listen, options_));
  FIRTH_ASSIGN_OR_RETURN(auto http_address, CheckedAddress(options_.http, options_));
  FIRTH_ASSIGN_OR_RETURN(auto metrics_address, CheckedAddress(options_.metrics, options_));
  FIRTH_ASSIGN_OR_RETURN(const Cors cors, Cors::For(options_.cors_origins));
  FIRTH_RETURN_IF_ERROR(credentials_.Load());
  const auto serving = std::bind_front(&Host::Serving, this);
  grpc_ = std::make_unique<GrpcListener>(dispatcher_, options_, credentials_, serving);
  if (!grpc_address) return OkStatus();

  catalog_.Refresh();
  FIRTH_ASSIGN_OR_RETURN(grpc_address, grpc_->Listen(*grpc_address));
  address_ = grpc_address->ToString();
  const bool open_to_all = options_.token_file.empty() && options_.tls.client_ca.empty();
  const auto listen = [&](std::unique_ptr<HttpListener>& listener, std::optional<Address>& address,
                          bool serves_calls) {
    if (!address) return OkStatus();
    listener = std::make_unique<HttpListener>(
        dispatcher_, options_, credentials_,
        GatewayOptions{.serves_calls = serves_calls,
                       .only_loopback_names = open_to_all && IsLoopback(address->host),
                       .tokens = credentials_.tokens(),
                       .cors = serves_calls ? cors : Cors(),
                       .serving = serving});
    FIRTH_ASSIGN_OR_RETURN(address, listener->Listen(*address));
    return OkStatus();
  };
  FIRTH_RETURN_IF_ERROR(listen(http_, http_address, true));
  FIRTH_RETURN_IF_ERROR(listen(metrics_, metrics_address, false));

  descriptors_.emplace(options_.most_connections);
  const int room = descriptors_->Room();
  grpc_->Start(*descriptors_);
  if (http_) http_->Start(*descriptors_);
  if (metrics_) metrics_->Start(*descriptors_);
  maintenance_.emplace(catalog_, options_.maintenance, log_, [this] { grpc_->UpdateHealth(); });
  supervisor_ = std::jthread(std::bind_front(&Host::Supervise, this));
  log_.Info("listening", {{"address", address_},
                          {"http", http_address ? http_address->ToString() : ""},
                          {"metrics", metrics_address ? metrics_address->ToString() : ""},
                          {"threads", std::to_string(options_.catalog.threads)},
                          {"max_connections", std::to_string(room)},
                          {"memory_mb", std::to_string(budget_.limit() / 1'000'000)},
                          {"instructions", simd::TargetName()}});
  return OkStatus();
}

bool Host::Serving() const {
  return !leaving_ && !catalog_.Current().empty() && (!descriptors_ || descriptors_->Room() > 0);
}

// Not a part of Maintenance, whose look at the store can take as long as loading a version.
void Host::Supervise(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleep;
  while (!sleep.wait_for(lock, stop, std::chrono::milliseconds(500),
                         [&] { return stop.stop_requested(); })) {
    try {
      credentials_.Refresh(log_);
      grpc_->UpdateHealth();
    } catch (const std::exception& error) {
      log_.Error("background work failed", {{"reason", error.what()}});
    }
  }
}

void Host::AnnounceShutdown() {
  leaving_ = true;
  grpc_->UpdateHealth();
}

std::shared_ptr<grpc::Channel> Host::InProcessChannel() const { return grpc_->InProcessChannel(); }

Host::~Host() {
  if (!supervisor_.joinable()) return;  // It never took a connection.
  AnnounceShutdown();
  const std::chrono::milliseconds drain(std::lround(1000 * options_.drain_seconds));
  if (http_) http_->Drain(std::chrono::steady_clock::now() + drain);
  grpc_->Shutdown(std::chrono::system_clock::now() + drain);
  http_.reset();
  maintenance_.reset();
  metrics_.reset();
  log_.Info("stopped");
}

}  // namespace firth
