#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "server/rpc/dispatcher.h"

namespace grpc {
class ServerBuilder;
}

namespace firth {

struct GrpcOptions {
  size_t threads = 1;  // Event loops.
  // Gets the Authorization header, or "", before any of the request is read. Thread-safe.
  std::function<Status(std::string_view authorization)> authenticate;
  // Whether health checks pass. Thread-safe and quick.
  std::function<bool()> serving = [] { return true; };
  double transfer_seconds = 60;  // For a request to arrive, and for a reply to be read.
};

// EmbeddingService and the health service over gRPC. Requests that are arriving and replies that
// are leaving count against the dispatcher's budget.
class GrpcService {
 public:
  // Adds the service and its limits of size and memory to `builder`.
  GrpcService(Dispatcher& dispatcher, GrpcOptions options, grpc::ServerBuilder& builder);
  ~GrpcService();

  // Begins to take calls, once the server has been built.
  void Start();
  // Tells those who watch the health, if it has changed.
  void UpdateHealth();
  // Call it before the server's Shutdown, which would wait for the watchers.
  void EndWatches();
  // Call it after the server's Shutdown, and before the server is destroyed.
  void Stop();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace firth
