#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "lib/search/search.h"

namespace firth {

struct Snippet {
  std::string text;
  std::vector<std::pair<uint32_t, uint32_t>> highlights;  // Ranges of code points, in order.
};

// About thirty words of the hit's passage that hold the most of the query, with "…" where they were
// cut from more. A document without a body gives its title.
Snippet SnippetOf(const Collection& collection, const TextQuery& query, Analyzer& analyzer,
                  const SearchHit& hit);

}  // namespace firth
