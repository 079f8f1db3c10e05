// The standard mutex with the annotations that Clang's -Wthread-safety checks. Unlike a packaged
// absl::Mutex, it is visible to ThreadSanitizer.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include <absl/base/thread_annotations.h>

namespace firth {

class ABSL_LOCKABLE Mutex : private std::mutex {
  friend class MutexLock;
};

class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : lock_(mutex) {}
  ~MutexLock() ABSL_UNLOCK_FUNCTION() {}  // NOLINT(modernize-use-equals-default): it is annotated.

  // Lets go of the mutex until `changed` is notified. It may wake early, so call it in a loop.
  void Wait(std::condition_variable& changed) { changed.wait(lock_); }
  void WaitFor(std::condition_variable& changed, std::chrono::milliseconds longest) {
    changed.wait_for(lock_, longest);
  }

 private:
  std::unique_lock<std::mutex> lock_;
};

}  // namespace firth
