#pragma once

#include <string>
#include <vector>

#include "server/net/http_message.h"

namespace firth {

// The origins whose web pages may read the server's replies. By default there are none.
class Cors {
 public:
  // Each is SCHEME://HOST[:PORT], or * for all.
  static StatusOr<Cors> For(std::vector<std::string> origins);

  bool Allows(const std::string& origin) const;
  void AddHeaders(const HttpRequest& request, std::string& lines) const;

 private:
  std::vector<std::string> origins_;
};

}  // namespace firth
