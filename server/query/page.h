// Walking a long list a page at a time.
#pragma once

#include <string>
#include <string_view>

#include "lib/store/store.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"
#include "server/query/limits.h"

namespace firth {

struct Page {
  SpaceRef ref;
  size_t first;
  size_t size;
};

// A token is VERSION:INDEX, so that all pages come from one version.
inline std::string PageToken(uint32_t version, size_t next) {
  return fmt::format("{}:{}", version, next);
}

template <typename Request>
StatusOr<Page> PageOf(const Request& request) {
  FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, SpaceRef::Parse(request.space()));
  const size_t size = request.page_size() == 0 ? 100 : request.page_size();
  FIRTH_RETURN_IF_ERROR(limits::Check("page_size", size, limits::kPageWords));
  const std::string_view token = request.page_token();
  if (token.empty()) return Page{ref, 0, size};
  const size_t colon = token.find(':');
  const auto version = ParseNumber<uint32_t>(token.substr(0, colon));
  const auto index = ParseNumber<size_t>(token.substr(colon + 1));
  if (colon == token.npos || !version || !index || (ref.version != 0 && ref.version != *version))
    return Invalid("{} is not a page token of {}", Quoted(token), ref.ToString());
  return Page{{ref.name, *version}, *index, size};
}

}  // namespace firth
