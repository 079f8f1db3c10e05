#pragma once

#include "server/query/call.h"
#include "server/query/cost.h"
#include "server/query/limits.h"

namespace firth {

// Checks the size of a batch, and calls add(request) to add the cost of each item.
template <typename BatchRequest, typename Add>
Status EstimateItems(Cost& cost, const BatchRequest& batch, Add add) {
  FIRTH_RETURN_IF_ERROR(
      limits::Check("the items of a batch", batch.requests_size(), limits::kBatchItems));
  // Each has a result, a response or an error, and the name of the version.
  cost.AddEntries(3.0 * batch.requests_size());
  for (const auto& request : batch.requests()) add(request);
  return OkStatus();
}

// Runs step(request, response) for each item of a batch. An item that fails gets its error in place
// of a response, and the rest go on.
template <typename BatchRequest, typename BatchResponse, typename Step>
Status ForEachItem(Call& call, const BatchRequest& batch, BatchResponse& results, Step step) {
  for (const auto& request : batch.requests()) {
    FIRTH_RETURN_IF_ERROR(call.CheckWanted());
    auto& result = *results.add_results();
    const Status status = request.space().empty() || request.space() == batch.space()
                              ? step(request, *result.mutable_response())
                              : Invalid("an item cannot name another space than its batch");
    if (absl::IsCancelled(status)) return status;
    if (status.ok()) {
      *result.mutable_response()->mutable_space() = results.space();
    } else {
      result.clear_response();
      SetError(status, *result.mutable_error());
    }
  }
  return OkStatus();
}

}  // namespace firth
