#pragma once

#include "firth/v1/space.pb.h"
#include "lib/base/status.h"

namespace firth {

// Adds the model's defaults to what the user gave, so that exactly the options that apply are set,
// but for those that follow the corpus's size.
// An option that is out of range, or that means nothing beside the others, is an error.
StatusOr<v1::TrainingOptions> CompleteOptions(const v1::TrainingOptions& given);

// Whether the model is one that can be trained further, or across ranks.
bool IsPredictive(const v1::TrainingOptions& options);
bool IsForSearch(const v1::TrainingOptions& options);

// The options for training a space further: its own, but for those given. One that would not fit
// its vectors is an error.
StatusOr<v1::TrainingOptions> ContinuedOptions(const v1::TrainingOptions& base,
                                               const v1::TrainingOptions& given);

}  // namespace firth
