#include "lib/base/reporter.h"

#include <utility>

#include <algorithm>

#include <fmt/format.h>

namespace firth {
namespace {

std::string Abbreviated(double count) {
  if (count >= 1e9) return fmt::format("{:.1f}G", count / 1e9);
  if (count >= 1e6) return fmt::format("{:.1f}M", count / 1e6);
  return count >= 1e3 ? fmt::format("{:.1f}k", count / 1e3) : fmt::format("{:.0f}", count);
}

}  // namespace

void Reporter::EraseBar() {
  if (std::exchange(bar_visible_, false)) out_ << "\r\x1b[K" << std::flush;
}

void Reporter::Note(std::string_view message) {
  const MutexLock lock(mutex_);
  EraseBar();
  out_ << message << '\n' << std::flush;
}

void Reporter::Begin(std::string stage, uint64_t total, std::string unit) {
  const MutexLock lock(mutex_);
  stage_ = std::move(stage);
  unit_ = std::move(unit);
  total_ = total;
  done_ = 0;
  started_ = shown_ = Clock::now();
}

void Reporter::Advance(uint64_t units, std::optional<double> loss) {
  const MutexLock lock(mutex_);
  done_ += units;
  const Clock::time_point now = Clock::now();
  if (done_ == 0 || now - shown_ < std::chrono::milliseconds(terminal_ ? 100 : 10'000)) return;
  shown_ = now;
  const double rate = done_ / std::chrono::duration<double>(now - started_).count();
  std::string line = stage_;
  if (total_ == 0) {
    line += fmt::format(" {} {}", Abbreviated(done_), unit_);
  } else {
    constexpr size_t kWidth = 16;
    const double part = std::min(1.0, static_cast<double>(done_) / total_);
    if (terminal_) line += fmt::format(" [{:<{}}]", std::string(part * kWidth, '#'), kWidth);
    line += fmt::format(" {:3.0f}%", 100 * part);
  }
  line += fmt::format("  {} {}/s", Abbreviated(rate), unit_);
  if (loss) line += fmt::format("  loss {:.4f}", *loss);
  if (total_ > done_) {
    const auto left = static_cast<uint64_t>((total_ - done_) / rate);
    line += fmt::format("  {}:{:02}:{:02} left", left / 3600, left / 60 % 60, left % 60);
  }
  bar_visible_ = terminal_;
  out_ << (terminal_ ? "\r" + line + "\x1b[K" : line + "\n") << std::flush;
}

}  // namespace firth
