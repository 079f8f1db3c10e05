#pragma once

#include <cstddef>

#include <absl/functional/function_ref.h>

#include "lib/base/rounding.h"
#include "lib/base/status.h"

namespace firth {

// Runs body(0) .. body(threads - 1) at once, the first on this thread, and returns the first error.
// An exception, such as std::bad_alloc, is thrown again here once every thread has ended.
Status RunOnThreads(size_t threads, absl::FunctionRef<Status(size_t thread)> body);

// Hands out tasks 0 .. count - 1 in order. After an error no further task starts.
Status RunTasks(size_t threads, size_t count,
                absl::FunctionRef<Status(size_t task, size_t thread)> body);

// As RunTasks, but each task's thread then runs `finish`, one task at a time and in their order.
Status RunTasksInOrder(size_t threads, size_t count,
                       absl::FunctionRef<Status(size_t task, size_t thread)> body,
                       absl::FunctionRef<Status(size_t task, size_t thread)> finish);

// Covers [0, count) in ranges of `grain` items.
void ParallelFor(size_t threads, size_t count, size_t grain,
                 absl::FunctionRef<void(size_t begin, size_t end)> body);

}  // namespace firth
