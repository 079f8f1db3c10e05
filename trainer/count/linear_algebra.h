#pragma once

#include "lib/base/status.h"

namespace firth {

// Makes OpenBLAS take its working memory now, or says that there is no room for it. Left to itself
// it takes it at the first product, and if the address space is limited it retries for ever.
Status StartLinearAlgebra(size_t threads);

}  // namespace firth
