#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lib/base/memory_budget.h"
#include "lib/base/status.h"

namespace firth {

struct HttpRequest {
  std::string method;
  std::string path;  // Without the query.
  std::string host;
  std::string authorization;
  std::string content_type;
  std::string origin;
  std::string preflight_headers;  // Access-Control-Request-Headers.
  bool has_body = false;          // Known before the body has been read.
  std::string body;
  uint64_t connection = 0;  // The same for all requests of one connection.
};

struct HttpReply {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::optional<Reservation> memory;  // Held until the body has been sent.
};

// The JSON reply for a failed call, with the HTTP status that goes with its code.
HttpReply ErrorReply(const Status& status);
HttpReply ErrorReply(const Status& status, int http_status);

}  // namespace firth
