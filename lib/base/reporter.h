#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "lib/base/mutex.h"

namespace firth {

// Messages and progress for the person who runs a command. Thread-safe.
class Reporter {
 public:
  // On a `terminal` progress is one bar, redrawn; elsewhere it is a plain line now and then.
  Reporter(std::ostream& out, bool terminal) : out_(out), terminal_(terminal) {}
  ~Reporter() { EraseBar(); }

  void Note(std::string_view message);

  // Starts a stage of `total` units, or of an unknown number if that is 0.
  void Begin(std::string stage, uint64_t total, std::string unit);
  void Advance(uint64_t units, std::optional<double> loss = std::nullopt);

 private:
  using Clock = std::chrono::steady_clock;

  void EraseBar() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  std::ostream& out_;
  const bool terminal_;
  Mutex mutex_;
  std::string stage_ ABSL_GUARDED_BY(mutex_);
  std::string unit_ ABSL_GUARDED_BY(mutex_);
  uint64_t total_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t done_ ABSL_GUARDED_BY(mutex_) = 0;
  Clock::time_point started_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point shown_ ABSL_GUARDED_BY(mutex_);
  bool bar_visible_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace firth
