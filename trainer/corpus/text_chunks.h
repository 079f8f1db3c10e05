#pragma once

#include "lib/records/records.h"
#include "lib/space/space.h"

namespace firth {

using CorpusSource = RecordSource;

}  // namespace firth
