#pragma once

#include "firth/client.h"
#include "lib/base/parallel.h"

namespace firth {

// Sends `count` items in batches, a few at once, and gives `take` each item that was answered.
template <typename Batch, typename Results, typename Fill, typename Take>
Status AskInBatches(const Client& client, Client::Method<Batch, Results> method,
                    const std::string& space, size_t count, Fill fill, Take take) {
  constexpr size_t kBatchItems = 1000;
  constexpr size_t kBatchesAtOnce = 3;
  return RunTasks(kBatchesAtOnce, CeilDiv(count, kBatchItems), [&](size_t task, size_t) {
    const size_t first = task * kBatchItems;
    Batch batch;
    batch.set_space(space);
    for (size_t i = first; i < std::min(count, first + kBatchItems); ++i)
      fill(i, *batch.add_requests());
    FIRTH_ASSIGN_OR_RETURN(const Results results, client.Call(method, batch));
    for (size_t i = first; const auto& result : results.results()) {
      if (result.has_response()) take(i, result.response());
      ++i;
    }
    return OkStatus();
  });
}

}  // namespace firth
