#include "server/rpc/tokens.h"

#include <array>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <openssl/sha.h>

#include "lib/base/mutex.h"
#include "lib/text/small_files.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

Digest DigestOf(std::string_view token) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

}  // namespace

struct Tokens::Set {
  fs::path file;
  Mutex mutex;
  // Looking up a digest takes a time that says nothing about a token.
  absl::flat_hash_set<Digest> digests ABSL_GUARDED_BY(mutex);
};

StatusOr<Tokens> Tokens::Read(const fs::path& file) {
  Tokens tokens;
  tokens.set_ = std::make_shared<Set>();
  tokens.set_->file = file;
  FIRTH_RETURN_IF_ERROR(tokens.Reload());
  return tokens;
}

Status Tokens::Reload() const {
  if (empty()) return OkStatus();
  FIRTH_ASSIGN_OR_RETURN(const std::vector<std::string> lines, ReadTokenFile(set_->file));
  absl::flat_hash_set<Digest> digests;
  for (const std::string& line : lines) digests.insert(DigestOf(line));
  const MutexLock lock(set_->mutex);
  set_->digests.swap(digests);
  return OkStatus();
}

Status Tokens::Check(std::string_view authorization) const {
  if (empty()) return OkStatus();
  constexpr absl::string_view kScheme = "bearer ";
  if (absl::StartsWithIgnoreCase({authorization.data(), authorization.size()}, kScheme)) {
    const Digest digest = DigestOf(Trim(authorization.substr(kScheme.size())));
    const MutexLock lock(set_->mutex);
    if (set_->digests.contains(digest)) return OkStatus();
  }
  return absl::UnauthenticatedError("a valid bearer token is needed");
}

}  // namespace firth
