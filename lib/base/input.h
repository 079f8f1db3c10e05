#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  // The line that starts `from` bytes ahead, with its ending, or its first `max_bytes`. Empty at
  // the end.
  StatusOr<std::string_view> PeekLine(size_t from, size_t max_bytes);
  // The next line without its LF, CRLF or CR, or nothing at the end.
  StatusOr<std::optional<std::string_view>> ReadLine(size_t max_bytes);

  uint64_t line() const { return line_; }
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

// An Input over bytes that outlive it.
Input InputOf(std::string name, std::string_view bytes);

inline std::string_view WithoutLineEnding(std::string_view line) {
  line.remove_suffix(line.ends_with('\n'));
  line.remove_suffix(line.ends_with('\r'));
  return line;
}

using InputVisitor = absl::FunctionRef<Status(Input&)>;

// Globs that choose among the files of folders and archives. One matches a file's name or its path
// from any folder on, with or without the ending of its compression.
struct FileFilter {
  std::vector<std::string> include;  // If empty, every file.
  std::vector<std::string> exclude;
};

// `contained` says that the file was found in a folder or an archive, and not named itself.
using FileVisitor = absl::FunctionRef<Status(Input& bytes, bool contained)>;

// Visits a file, standard input ("-"), the members of a zip or tar archive, or the files under a
// folder in order of name, leaving out hidden and empty ones. Each is decompressed (gzip, bzip2,
// xz, zstd, lz4). A document that is a zip inside, such as Word's, is left closed.
Status ForEachFile(const fs::path& path, const FileFilter& filter, FileVisitor visit);

// Visits `bytes` converted to UTF-8, if they have a byte order mark or an `encoding` is named.
Status ReadDecoded(Input& bytes, const std::string& encoding, InputVisitor visit);

// `bytes` as UTF-8, or nothing if there is no such encoding.
std::optional<std::string> Decoded(std::string_view bytes, const std::string& encoding);

// Visits the one file that `path` must hold, decoded.
Status ReadOneInput(const fs::path& path, InputVisitor visit, const std::string& encoding = "");
// The same for the bytes of the one file that `filter` leaves. If there are several, the error
// lists them and ends with `advice`.
Status ReadOneFile(const fs::path& path, const FileFilter& filter, std::string_view advice,
                   InputVisitor visit);

// In lower case and without its dot: "csv" for items.CSV.gz.
std::string ExtensionOf(std::string_view name);

}  // namespace firth
