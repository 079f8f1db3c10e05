#pragma once

#include "server/query/call.h"
#include "server/query/limits.h"

namespace firth {

// Runs step(request, response) for each item of a batch. An item that fails gets its error in place
// of a response, and the rest go on.
template <typename BatchRequest, typename BatchResponse, typename Step>
Status ForEachItem(Call& call, const BatchRequest& batch, BatchResponse& results, Step step) {
  FIRTH_RETURN_IF_ERROR(
      limits::Check("the items of a batch", batch.requests_size(), limits::kBatchItems));
  FIRTH_RETURN_IF_ERROR(call.Open(batch.space(), *results.mutable_space()));
  FIRTH_RETURN_IF_ERROR(call.Spend(batch.requests_size() * (5000.0 + call.scorer().dimension())));
  for (const auto& request : batch.requests()) {
    auto& result = *results.add_results();
    const Status status = request.space().empty() || request.space() == batch.space()
                              ? step(request, *result.mutable_response())
                              : Invalid("an item cannot name another space than its batch");
    if (call.must_move() || absl::IsCancelled(status)) return status;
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
