#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "lib/base/file.h"

namespace firth {

// The bearer tokens that a server accepts. With none, it accepts every call.
class Tokens {
 public:
  static StatusOr<Tokens> Read(const fs::path& file);

  bool empty() const { return digests_.empty(); }
  // UNAUTHENTICATED unless the value of an Authorization header has one of them.
  Status Check(std::string_view authorization) const;

 private:
  // Comparing digests takes a time that says nothing about a token.
  std::vector<std::array<unsigned char, 32>> digests_;
};

}  // namespace firth
