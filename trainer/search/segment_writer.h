#pragma once

#include "firth/v1/space.pb.h"
#include "lib/embed/text_model.h"
#include "lib/search/passages.h"

namespace firth {

// The part that Segment::Open reads. `passages` are those of `documents`.
StatusOr<Part> WriteSegment(const DocumentTable& documents, Passages passages,
                            const TextModel& model, const v1::SpaceRecord& record, size_t threads);

}  // namespace firth
