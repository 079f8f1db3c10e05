#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "lib/base/memory_budget.h"
#include "server/net/certificates.h"
#include "server/net/http_exchange.h"

namespace firth {

// What an HttpServer serves. Event loops call it, several at once, so it must never block.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  // Sees a request before its body is read. A reply ends the request there.
  virtual std::optional<HttpReply> Screen(const HttpRequest& head) const = 0;
  // Appends header lines for whatever reply the request gets.
  virtual void AddHeaders(const HttpRequest& head, std::string& lines) const = 0;
  // For a request that Screen has passed, with its body. Replies now or later.
  virtual void Answer(const std::shared_ptr<HttpExchange>& exchange) const = 0;
};

struct HttpOptions {
  using Duration = std::chrono::steady_clock::duration;

  size_t threads = 1;  // Event loops.
  size_t body_bytes = 0;
  // For a handshake, for a request's headers, and for each 64 KiB of a body in either direction.
  Duration timeout{};
  Duration connection_age{};  // Then the next reply closes the connection.
};

// HTTP/1.1 on event loops. What the constructor is given must outlive it.
class HttpServer {
 public:
  static std::unique_ptr<HttpServer> Create(const HttpHandler& handler, const HttpOptions& options,
                                            const Certificates& certificates, MemoryBudget& budget);
  // Waits for the connections to end, and closes those that are left at Drain's deadline.
  virtual ~HttpServer() = default;

  // Takes ownership of a socket. A `surplus` one is past the limit on connections: it gets one
  // reply, which is a refusal if the request has a body. From one thread at a time.
  virtual void Serve(int socket, bool surplus) = 0;
  // Lets each connection finish its request, and then closes it. Call Serve no more.
  virtual void Drain(std::chrono::steady_clock::time_point deadline) = 0;
};

}  // namespace firth
