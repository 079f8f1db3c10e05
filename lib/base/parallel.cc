#include "lib/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>
#include <vector>

#include <absl/cleanup/cleanup.h>

#include "lib/base/mutex.h"

namespace firth {

Status RunOnThreads(size_t threads, absl::FunctionRef<Status(size_t)> body) {
  std::vector<std::future<Status>> others;
  for (size_t thread = 1; thread < threads; ++thread) {
    others.push_back(std::async(std::launch::async, body, thread));
  }
  Status status = body(0);
  for (auto& other : others) status.Update(other.get());
  return status;
}

Status RunTasks(size_t threads, size_t count, absl::FunctionRef<Status(size_t, size_t)> body) {
  std::atomic<size_t> next = 0;
  return RunOnThreads(std::min(threads, count), [&](size_t thread) {
    for (size_t task = next++; task < count; task = next++) {
      if (Status status = body(task, thread); !status.ok()) {
        next = count;
        return status;
      }
    }
    return OkStatus();
  });
}

Status RunTasksInOrder(size_t threads, size_t count, absl::FunctionRef<Status(size_t, size_t)> body,
                       absl::FunctionRef<Status(size_t, size_t)> finish) {
  Mutex mutex;
  std::condition_variable changed;
  size_t turn = 0;
  bool failed = false;
  return RunTasks(threads, count, [&](size_t task, size_t thread) {
    bool finished = false;
    const absl::Cleanup pass_turn = [&] {
      const MutexLock lock(mutex);
      failed |= !finished;
      ++turn;
      changed.notify_all();
    };
    FIRTH_RETURN_IF_ERROR(body(task, thread));
    {
      MutexLock lock(mutex);
      while (!failed && turn != task) lock.Wait(changed);
      if (failed) return OkStatus();  // The task that failed reports it.
    }
    FIRTH_RETURN_IF_ERROR(finish(task, thread));
    finished = true;
    return OkStatus();
  });
}

void ParallelFor(size_t threads, size_t count, size_t grain,
                 absl::FunctionRef<void(size_t, size_t)> body) {
  RunTasks(threads, CeilDiv(count, grain), [&](size_t task, size_t) {
    body(task * grain, std::min(count, (task + 1) * grain));
    return OkStatus();
  }).IgnoreError();
}

}  // namespace firth
