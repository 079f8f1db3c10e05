#include "lib/base/input.h"

#include <algorithm>
#include <cstring>

namespace firth {

StatusOr<std::string_view> Input::Peek(size_t size) {
  constexpr size_t kLeastRead = size_t{1} << 16;
  constexpr size_t kMostRead = size_t{1} << 18;
  if (end_ - begin_ < size && !exhausted_) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }
  while (end_ - begin_ < size && !exhausted_) {
    // The buffer grows with the bytes that arrive, not with the size that a damaged file asks for.
    const size_t room = std::clamp<size_t>(offset_ + end_, kLeastRead, kMostRead);
    if (buffer_.size() < end_ + room) buffer_.resize(end_ + room);
    FIRTH_ASSIGN_OR_RETURN(const size_t count, source_({buffer_.data() + end_, room}));
    exhausted_ = count == 0;
    end_ += count;
  }
  return std::string_view(buffer_.data() + begin_, std::min(size, end_ - begin_));
}

StatusOr<std::optional<std::string_view>> Input::ReadLine(size_t max_bytes) {
  ++line_;
  for (size_t wanted = 4096;; wanted *= 2) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view text, Peek(wanted));
    if (text.empty()) return std::optional<std::string_view>();
    std::string_view line = text.substr(0, text.find('\n'));
    line = line.substr(0, line.find('\r'));
    if (line.size() > max_bytes) {
      return Invalid("{}: the line is longer than the limit of {} bytes", place(), max_bytes);
    }
    // Two more bytes must be in view to tell CRLF from CR.
    if (line.size() + 2 <= text.size() || text.size() < wanted) {
      const size_t ending = text.substr(line.size()).starts_with("\r\n") ? 2 : 1;
      Skip(std::min(text.size(), line.size() + ending));
      return std::optional(line);
    }
  }
}

}  // namespace firth
