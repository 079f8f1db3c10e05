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

StatusOr<std::string_view> Input::PeekLine(size_t from, size_t max_bytes) {
  for (size_t wanted = 4096;; wanted *= 2) {
    FIRTH_ASSIGN_OR_RETURN(std::string_view text, Peek(from + wanted));
    text.remove_prefix(from);
    const size_t size = std::min(text.find('\n'), text.size());
    const size_t end = std::min(text.substr(0, size).find('\r'), size);
    if (end >= max_bytes) return text.substr(0, max_bytes);
    // Two more bytes must be in view to tell CRLF from CR.
    if (end + 2 <= text.size() || text.size() < wanted)
      return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
}

StatusOr<std::optional<std::string_view>> Input::ReadLine(size_t max_bytes) {
  ++line_;
  FIRTH_ASSIGN_OR_RETURN(const std::string_view whole, PeekLine(0, max_bytes + 1));
  if (whole.empty()) return std::optional<std::string_view>();
  const std::string_view line = WithoutLineEnding(whole);
  if (line.size() > max_bytes)
    return Invalid("{}: the line is longer than the limit of {} bytes", place(), max_bytes);
  Skip(whole.size());
  return std::optional(line);
}

Input InputOf(std::string name, std::string_view bytes) {
  return {std::move(name), [bytes](std::span<char> out) mutable -> StatusOr<size_t> {
            const size_t size = bytes.copy(out.data(), out.size());
            bytes.remove_prefix(size);
            return size;
          }};
}

}  // namespace firth
