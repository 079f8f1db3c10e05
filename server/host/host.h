#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "lib/base/memory_budget.h"
#include "server/catalog/maintenance.h"
#include "server/host/credentials.h"
#include "server/net/address.h"
#include "server/net/descriptors.h"
#include "server/rpc/dispatcher.h"

namespace grpc {
class Channel;
}

namespace firth {

struct HostOptions {
  // HOST:PORT of each listener, or empty for none. Without `listen`, the host serves one command in
  // its own process: it loads on demand, does no background work, and has no budget.
  std::string listen;
  std::string http;
  std::string metrics;

  TlsFiles tls;
  std::string token_file;
  bool insecure = false;  // Allows listening beyond loopback without TLS and credentials.
  std::vector<std::string> cors_origins;

  CatalogOptions catalog;
  MaintenanceOptions maintenance;
  DispatcherOptions service;
  std::optional<size_t> memory_bytes;  // For calls. By default it follows the container's limit.
  size_t most_connections = 20'000;
  double client_timeout_seconds = 10;
  double drain_seconds = 20;
  double connection_age_seconds = 300;  // Then clients reconnect, and so find new replicas.
};

class GrpcListener;
class HttpListener;

// A running server: the catalog, the service and their listeners.
class Host {
 public:
  // Returns once every space is loaded and the listeners are open.
  static StatusOr<std::unique_ptr<Host>> Start(const Store& store, HostOptions options, Log& log);

  // Stops listening and lets calls finish, for up to drain_seconds.
  ~Host();

  // Makes health checks fail from now on, while calls still succeed.
  void AnnounceShutdown();

  std::shared_ptr<grpc::Channel> InProcessChannel() const;
  std::string RenderMetrics() const { return dispatcher_.RenderMetrics(); }
  // Where gRPC listens, with the port that was chosen.
  const std::string& address() const { return address_; }

 private:
  Host(const Store& store, HostOptions options, Log& log);

  Status Open();
  // Whether a new client would be answered.
  bool Serving() const;
  void Supervise(const std::stop_token& stop);

  const HostOptions options_;
  Log& log_;
  Credentials credentials_;
  MemoryBudget budget_;
  Catalog catalog_;
  Dispatcher dispatcher_;
  std::optional<Descriptors> descriptors_;
  std::atomic<bool> leaving_ = false;
  std::string address_;
  std::unique_ptr<GrpcListener> grpc_;
  std::unique_ptr<HttpListener> http_;
  std::unique_ptr<HttpListener> metrics_;
  std::optional<Maintenance> maintenance_;
  std::jthread supervisor_;
};

}  // namespace firth
