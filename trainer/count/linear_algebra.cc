#include "trainer/count/linear_algebra.h"

#include <algorithm>

#include "lib/base/machine.h"
#include "lib/linalg/dense.h"

namespace firth {

Status StartLinearAlgebra(size_t threads) {
  // OpenBLAS's BUFFER_SIZE on x86-64, its largest.
  constexpr double kBufferBytes = 128 << 20;
  // It has a buffer for each core from the start, and needs one more for the caller.
  const size_t buffers = 1 + threads - std::min(threads, AvailableCores());
  FIRTH_RETURN_IF_ERROR(CheckAddressSpace(kBufferBytes * buffers, "training"));
  SetLinearAlgebraThreads(threads);
  const Matrix square(256, 256);  // A smaller product may bypass the buffers and the threads.
  Product(square, square);
  return OkStatus();
}

}  // namespace firth
