#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server/catalog/maintenance.h"
#include "server/http/listener.h"
#include "server/rpc/grpc_service.h"

namespace grpc {
class Channel;
class Server;
}  // namespace grpc

namespace firth {

struct HostOptions {
  // HOST:PORT of each listener, or empty for none. Without `listen`, the host serves one command in
  // its own process: it loads on demand and does no background work.
  std::string listen;
  std::string http;
  std::string metrics;

  TlsFiles tls;
  std::string token_file;
  bool insecure = false;  // Allows listening beyond loopback without TLS and credentials.

  CatalogOptions catalog;
  MaintenanceOptions maintenance;
  DispatcherOptions service;
  std::optional<size_t> memory_bytes;
  double drain_seconds = 20;
  double connection_age_seconds = 300;  // Then clients reconnect, and so find new replicas.
};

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

  Status StartGrpc(const std::optional<Address>& address);
  void UpdateHealth();
  HttpReply AnswerOperator(const HttpRequest& request) const;

  const HostOptions options_;
  Log& log_;
  Tokens tokens_;
  MemoryBudget budget_;
  Catalog catalog_;
  Dispatcher dispatcher_;
  std::unique_ptr<GrpcService> service_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
  std::atomic<bool> leaving_ = false;
  std::unique_ptr<HttpListener> http_;
  std::unique_ptr<HttpListener> metrics_;
  std::optional<Maintenance> maintenance_;
};

}  // namespace firth
