#pragma once

#include <memory>
#include <string_view>

#include "lib/base/file.h"

namespace firth {

// The bearer tokens that a server accepts. Without a file, it accepts every call. Copies share one
// set of tokens. Thread-safe.
class Tokens {
 public:
  static StatusOr<Tokens> Read(const fs::path& file);
  // Reads the file again. After an error, and an empty file is one, the tokens are as they were.
  Status Reload() const;

  bool empty() const { return set_ == nullptr; }
  // UNAUTHENTICATED unless the value of an Authorization header has one of them.
  Status Check(std::string_view authorization) const;

 private:
  struct Set;
  std::shared_ptr<Set> set_;
};

}  // namespace firth
