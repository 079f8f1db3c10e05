// ExpandQuery in a search space: terms from the documents that the query finds.
#pragma once

#include "server/query/call.h"
#include "server/query/cost.h"

namespace firth {

void AddDocumentExpansionCost(Cost& cost, const v1::ExpandQueryRequest& request);

// Adds at most `wanted` terms.
Status ExpandFromDocuments(Call& call, const v1::ExpandQueryRequest& request, size_t wanted,
                           v1::ExpandQueryResponse& response);

}  // namespace firth
