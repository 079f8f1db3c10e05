#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "server/http/cors.h"
#include "server/net/http_server.h"
#include "server/rpc/dispatcher.h"
#include "server/rpc/tokens.h"

namespace firth {

struct GatewayOptions {
  // Without it there are only the operator's pages: /metrics, /healthz and /livez.
  bool serves_calls = true;
  // Refuses requests for host names other than loopback's. To a loopback listener without
  // credentials, they come from web pages that have pointed their own name at this machine.
  bool only_loopback_names = false;
  Tokens tokens;
  Cors cors;
  std::function<bool()> serving;  // For /healthz.
};

// Decides who may ask what over HTTP, and routes each request to a page or a call of the service.
class Gateway final : public HttpHandler {
 public:
  Gateway(Dispatcher& dispatcher, GatewayOptions options);

  std::optional<HttpReply> Screen(const HttpRequest& head) const override;
  void AddHeaders(const HttpRequest& head, std::string& lines) const override;
  void Answer(const std::shared_ptr<HttpExchange>& exchange) const override;

 private:
  // The method that a path under /v1/ calls, or null.
  const google::protobuf::MethodDescriptor* MethodAt(const std::string& path) const;
  HttpReply Page(const std::string& path) const;

  Dispatcher& dispatcher_;
  const GatewayOptions options_;
  absl::flat_hash_map<std::string, const google::protobuf::MethodDescriptor*> methods_;
};

}  // namespace firth
