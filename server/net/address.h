#pragma once

#include <string>
#include <string_view>

#include "lib/base/status.h"

namespace firth {

struct Address {
  // HOST:PORT or [IPV6]:PORT. Without a host it is loopback; port 0 is any free port.
  static StatusOr<Address> Parse(std::string_view text);
  std::string ToString() const;

  std::string host;
  int port = 0;
};

// Whether `host` is "localhost" or a loopback address. Other names are not resolved.
bool IsLoopback(const std::string& host);

}  // namespace firth
