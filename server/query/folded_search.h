#pragma once

#include "server/query/call.h"

namespace firth {

// The `count` best documents of a term-document space, whose weighting and reduction are applied to
// the query too.
StatusOr<std::vector<Hit>> SearchByFoldingIn(Call& call, const v1::SearchDocumentsRequest& request,
                                             size_t count, v1::Coverage& coverage);

}  // namespace firth
