#include "server/rpc/tokens.h"

#include <algorithm>

#include <openssl/sha.h>

#include "lib/text/small_files.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

std::array<unsigned char, 32> DigestOf(std::string_view token) {
  std::array<unsigned char, 32> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

}  // namespace

StatusOr<Tokens> Tokens::Read(const fs::path& file) {
  FIRTH_ASSIGN_OR_RETURN(const std::vector<std::string> lines, ReadTokenFile(file));
  Tokens tokens;
  for (const std::string& line : lines) tokens.digests_.push_back(DigestOf(line));
  return tokens;
}

Status Tokens::Check(std::string_view authorization) const {
  constexpr std::string_view kScheme = "bearer ";
  const bool accepted =
      empty() ||
      (Normalize(authorization.substr(0, kScheme.size())) == kScheme &&
       std::ranges::count(digests_, DigestOf(Trim(authorization.substr(kScheme.size())))) > 0);
  return accepted ? OkStatus() : absl::UnauthenticatedError("a valid bearer token is needed");
}

}  // namespace firth
