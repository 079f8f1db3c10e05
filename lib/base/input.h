#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lib/base/file.h"
#include "lib/base/status.h"

namespace firth {

// A buffered stream of one file's bytes. A view that it returns lasts until the next Peek or Read.
class Input {
 public:
  // Fills the start of a buffer and returns how many bytes it gave: 0 at the end.
  using Source = std::function<StatusOr<size_t>(std::span<char>)>;

  Input(std::string name, Source source) : name_(std::move(name)), source_(std::move(source)) {}

  // The next `size` bytes, or all that are left, without consuming them.
  StatusOr<std::string_view> Peek(size_t size);
  // Consumes bytes that Peek has shown.
  void Skip(size_t size) {
    begin_ += size;
    offset_ += size;
  }
  // The next line without its LF, CRLF or CR, or nothing at the end.
  StatusOr<std::optional<std::string_view>> ReadLine(size_t max_bytes);

  const std::string& name() const { return name_; }
  uint64_t offset() const { return offset_; }
  // "NAME:LINE" of the line that ReadLine returned last.
  std::string place() const { return fmt::format("{}:{}", name_, line_); }

 private:
  std::string name_;
  Source source_;
  std::string buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  bool exhausted_ = false;
  uint64_t offset_ = 0;
  uint64_t line_ = 0;
};

using InputVisitor = absl::FunctionRef<Status(Input&)>;

// Visits a file, standard input ("-"), the members of a zip or tar archive, or the files under a
// folder in order of name, leaving out hidden ones. Each is decompressed (gzip, bzip2, xz, zstd,
// lz4) and, if it has a byte order mark or an `encoding` is named, converted to UTF-8.
Status ForEachInput(const fs::path& path, InputVisitor visit, const std::string& encoding = "");

// As ForEachInput, for a path that must hold exactly one file.
Status ReadOneInput(const fs::path& path, InputVisitor visit, const std::string& encoding = "");

}  // namespace firth
