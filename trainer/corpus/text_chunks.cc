#include "trainer/corpus/text_chunks.h"

#include <unistd.h>

#include <algorithm>

#include "lib/base/input.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;

// A remark above the first object must not turn the file into prose.
bool StartsLikeJson(std::string_view text) {
  for (int line = 0; line < 3; ++line) {
    text = Trim(text);
    const std::string_view start = text.starts_with('[') ? Trim(text.substr(1)) : text;
    if (start.starts_with('{') && Trim(start.substr(1)).starts_with('"')) return true;
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
  return false;
}

// The length of the next chunk, given a full view of the text, or 0 if it needs a longer view.
size_t CutPoint(std::string_view text, DocumentLayout layout) {
  if (const size_t newline = text.rfind('\n'); newline != text.npos) return newline + 1;
  if (layout == DocumentLayout::kJsonLines) return text.rfind('\r') + 1;
  for (const std::string_view boundary : {" ", "\t", "\r", "。"}) {
    if (const size_t at = text.rfind(boundary); at != text.npos) return at + boundary.size();
  }
  size_t cut = text.size() - 1;
  while (cut > text.size() - 4 && IsContinuationByte(text[cut])) --cut;
  return cut;
}

uint64_t CountLines(std::string_view text) {
  uint64_t lines = 0;
  for (size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) ++lines;
  return lines;
}

// Tells another encoding, whose words would be mangled, from UTF-8 with a few damaged bytes.
class TextCheck {
 public:
  Status Add(const TextChunk& chunk) {
    const std::string_view text = chunk.text;
    const auto place = [&](size_t at) {
      return fmt::format("{}:{}", chunk.file, chunk.first_line + CountLines(text.substr(0, at)));
    };
    if (const size_t nul = text.find('\0'); nul != text.npos) {
      return Invalid("{}: a NUL byte: this is not text, or it needs --encoding utf-16le",
                     place(nul));
    }
    bytes_ += text.size();
    if (IsValidUtf8(text)) return OkStatus();
    const Utf8Census census = TakeUtf8Census(text);
    if (invalid_ == 0) first_place_ = place(census.first_invalid);
    invalid_ += census.invalid;
    multibyte_ += census.multibyte;
    constexpr uint64_t kBytesPerStray = 10'000;
    if (invalid_ <= multibyte_ || invalid_ * kBytesPerStray <= bytes_) return OkStatus();
    return Invalid(
        "{}: this is not UTF-8: name its encoding, as in --encoding windows-1252, or pass "
        "--encoding utf-8 to skip the bad bytes",
        first_place_);
  }

  void Report(Reporter& reporter) const {
    if (invalid_ == 0) return;
    reporter.Note(
        fmt::format("{}: a byte that is not UTF-8; the file has {}", first_place_, invalid_));
  }

 private:
  uint64_t bytes_ = 0;
  uint64_t invalid_ = 0;
  uint64_t multibyte_ = 0;
  std::string first_place_;
};

Status ReadFileChunks(Input& input, const CorpusSource& source, Reporter& reporter,
                      absl::FunctionRef<Status(TextChunk)> consume) {
  DocumentLayout layout = source.layout;
  if (layout == DocumentLayout::kAuto) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view start, input.Peek(4096));
    layout = StartsLikeJson(start) ? DocumentLayout::kJsonLines : DocumentLayout::kLines;
  }
  TextCheck check;
  uint64_t line = 1;
  for (bool last = false; !last;) {
    std::string_view text;
    for (size_t wanted = kChunkBytes; text.empty() && !last; wanted *= 2) {
      FIRTH_ASSIGN_OR_RETURN(text, input.Peek(wanted));
      last = text.size() < wanted;
      if (!last) text = text.substr(0, CutPoint(text, layout));
    }
    TextChunk chunk{std::string(text), input.name(), line, layout, last};
    line += CountLines(text);
    input.Skip(text.size());
    if (!source.any_bytes) FIRTH_RETURN_IF_ERROR(check.Add(chunk));
    FIRTH_RETURN_IF_ERROR(consume(std::move(chunk)));
  }
  check.Report(reporter);
  return OkStatus();
}

}  // namespace

Status ReadChunks(const CorpusSource& source, Reporter& reporter,
                  absl::FunctionRef<Status(TextChunk)> consume) {
  // A misspelt last path should not wait for the first ones to be read.
  for (const fs::path& path : source.paths) {
    if (path != "-" && access(path.c_str(), R_OK) != 0)
      return SystemError("cannot open " + path.string());
  }
  const auto read = [&](Input& input) { return ReadFileChunks(input, source, reporter, consume); };
  for (const fs::path& path : source.paths) {
    FIRTH_RETURN_IF_ERROR(ForEachInput(path, read, source.encoding));
  }
  return OkStatus();
}

}  // namespace firth
