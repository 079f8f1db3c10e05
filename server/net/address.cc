#include "server/net/address.h"

#include <arpa/inet.h>

#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {

StatusOr<Address> Address::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  const auto port = ParseNumber<uint16_t>(text.substr(colon + 1));
  if (!port) return Invalid("{} is not HOST:PORT, such as 127.0.0.1:50051", Quoted(text));
  std::string_view host = colon == text.npos ? "" : text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return Address{host.empty() ? "127.0.0.1" : std::string(host), *port};
}

std::string Address::ToString() const {
  return host.find(':') == host.npos ? fmt::format("{}:{}", host, port)
                                     : fmt::format("[{}]:{}", host, port);
}

bool IsLoopback(const std::string& host) {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == 127;
  if (inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host == "localhost";
}

}  // namespace firth
