#pragma once

#include <functional>

#include <faiss/Index.h>

#include "lib/base/status.h"
#include "lib/index/scoring/scorer.h"

namespace firth {

// Trains an empty index on a sample of dense rows, and adds them all, at length 1 under cosine.
// Throws what FAISS throws.
Status TrainAndFill(faiss::Index& index, const Scorer& scorer, v1::Metric metric, size_t threads,
                    const std::function<bool()>& abandoned);

}  // namespace firth
