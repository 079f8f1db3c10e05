#include "lib/log/log.h"

#include <absl/time/clock.h>
#include <fmt/format.h>

#include "lib/text/json.h"

namespace firth {

void Log::Write(std::string_view level, std::string_view event, Fields fields) {
  if (out_ == nullptr) return;
  std::string line = fmt::format(
      R"({{"time":"{}","level":"{}","event":"{}")",
      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone()), level, event);
  for (const auto& [key, value] : fields)
    line += fmt::format(R"(,"{}":{})", key, JsonString(value));
  const MutexLock lock(mutex_);
  *out_ << line + "}\n" << std::flush;
}

}  // namespace firth
