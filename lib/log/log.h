#pragma once

#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include "lib/base/mutex.h"

namespace firth {

// One JSON object to a line, with a time, a level and an event. Thread-safe.
class Log {
 public:
  using Fields = std::initializer_list<std::pair<std::string_view, std::string>>;

  // A null `out` discards everything.
  explicit Log(std::ostream* out) : out_(out) {}

  void Info(std::string_view event, Fields fields = {}) { Write("info", event, fields); }
  void Error(std::string_view event, Fields fields) { Write("error", event, fields); }

 private:
  void Write(std::string_view level, std::string_view event, Fields fields);

  Mutex mutex_;
  std::ostream* const out_ ABSL_PT_GUARDED_BY(mutex_);
};

}  // namespace firth
