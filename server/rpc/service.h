#pragma once

#include <memory>
#include <string>

#include "lib/log/log.h"
#include "server/query/call.h"
#include "server/rpc/tokens.h"

namespace grpc {
class Service;
}

namespace firth {

struct ServiceOptions {
  size_t queue = 1024;  // Calls that may wait in each lane.
  Tokens tokens;
  bool log_calls = false;
  bool log_queries = false;  // Adds each request's content to its line.
};

// EmbeddingService over gRPC's callback API: credentials, admission, lanes, metrics and logs.
class Service {
 public:
  virtual ~Service() = default;

  // The server that registers it must have shut down before it is destroyed.
  static std::unique_ptr<Service> Create(Engine& engine, ServiceOptions options, Log& log);

  virtual grpc::Service* grpc_service() = 0;
  virtual std::string RenderMetrics() const = 0;
};

}  // namespace firth
