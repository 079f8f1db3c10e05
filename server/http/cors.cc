#include "server/http/cors.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>

#include "lib/text/utf8.h"

namespace firth {

StatusOr<Cors> Cors::For(std::vector<std::string> origins) {
  for (std::string& origin : origins) {
    // As a browser writes it.
    origin = absl::AsciiStrToLower(std::string(Trim(origin)));
    if (origin.ends_with('/')) origin.pop_back();
    if (origin.starts_with("https:") ? origin.ends_with(":443") : origin.ends_with(":80"))
      origin.resize(origin.rfind(':'));
    const size_t host = origin.find("://");
    if (origin != "*" &&
        (host == origin.npos || origin.find_first_of("/* ", host + 3) != origin.npos))
      return Invalid("--cors-origins: {} is not an origin, such as https://app.example.com, or *",
                     Quoted(origin));
  }
  Cors cors;
  cors.origins_ = std::move(origins);
  return cors;
}

bool Cors::Allows(const std::string& origin) const {
  return !origin.empty() && std::ranges::any_of(origins_, [&](const std::string& allowed) {
    return allowed == origin || allowed == "*";
  });
}

// The parser lets no line break into a header's value, so values can be sent back as they came.
void Cors::AddHeaders(const HttpRequest& request, std::string& lines) const {
  if (!origins_.empty()) lines += "Vary: Origin\r\n";
  if (!Allows(request.origin)) return;
  lines += fmt::format("Access-Control-Allow-Origin: {}\r\n", request.origin);
  if (request.method != "OPTIONS") return;
  lines += fmt::format(
      "Access-Control-Allow-Methods: GET, POST\r\nAccess-Control-Allow-Headers: {}\r\n"
      "Access-Control-Max-Age: 7200\r\n",
      request.preflight_headers);
}

}  // namespace firth
