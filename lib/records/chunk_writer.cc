#include "lib/records/chunk_writer.h"

#include <algorithm>

#include "lib/text/utf8.h"

namespace firth {

bool ResemblesUtf16(std::string_view text) {
  text = text.substr(0, 1000);
  const auto nuls = static_cast<size_t>(std::ranges::count(text, '\0'));
  return 8 * nuls > text.size() && text.find(std::string(4, '\0')) == text.npos;
}

ChunkWriter::ChunkWriter(const RecordSource& source, FileLayout file, Tally& tally,
                         ChunkVisitor consume)
    : source_(source),
      tally_(tally),
      consume_(consume),
      chunk_{std::make_shared<const FileLayout>(std::move(file))} {}

void ChunkWriter::Append(Chunk::Entry entry, std::span<const std::string_view> cells) {
  for (const std::string_view cell : cells)
    chunk_.cell_ends.push_back(chunk_.text.append(cell).size());
  chunk_.records.push_back(entry);
}

Status ChunkWriter::Add(Chunk::Entry entry, std::span<const std::string_view> cells) {
  Append(entry, cells);
  return chunk_.text.size() + chunk_.cell_ends.size() < kChunkBytes ? OkStatus() : Flush();
}

Status ChunkWriter::AddPiece(Chunk::Entry entry, std::string_view piece) {
  Append(entry, std::span(&piece, 1));
  chunk_.continues = true;
  return Flush();
}

Status ChunkWriter::SkipBadRecord(uint64_t line, std::string_view reason) {
  return tally_.AddBadRecord(file(), line, reason, cut_records_ + chunk_.records.size());
}

Status ChunkWriter::Finish() {
  FIRTH_RETURN_IF_ERROR(Flush());
  if (invalid_ > 0) tally_.stray_bytes.Add({file().number, 0}, first_invalid_, invalid_);
  return OkStatus();
}

Status ChunkWriter::Flush() {
  if (chunk_.records.empty()) return OkStatus();
  // A page names its own encoding.
  if (!source_.any_bytes && file().format != DocumentLayout::kHtml)
    FIRTH_RETURN_IF_ERROR(CheckEncoding());
  cut_records_ += chunk_.records.size();
  Chunk next{chunk_.file};
  if (chunk_.text.size() >= kChunkBytes) next.text.reserve(kChunkBytes + kChunkBytes / 4);
  return consume_(std::exchange(chunk_, std::move(next)));
}

std::string ChunkWriter::PlaceOf(size_t offset) const {
  const size_t cell = std::ranges::upper_bound(chunk_.cell_ends, offset) - chunk_.cell_ends.begin();
  const size_t record = cell / chunk_.width();
  const size_t begin = record == 0 ? 0 : chunk_.cell_ends[record * chunk_.width() - 1];
  const auto lines = std::count(&chunk_.text[begin], &chunk_.text[offset], '\n');
  return fmt::format("{}:{}", file().name, chunk_.records[record].line + lines);
}

Status ChunkWriter::CheckEncoding() {
  const std::string_view text = chunk_.text;
  if (const size_t nul = text.find('\0'); nul != text.npos) {
    return Invalid("{}: a NUL byte: {}", PlaceOf(nul),
                   ResemblesUtf16(text)
                       ? "if this is text, it needs --encoding utf-16le or utf-16be"
                       : "this is binary data, or damaged text");
  }
  bytes_ += text.size();
  if (IsValidUtf8(text)) return OkStatus();
  const Utf8Census census = TakeUtf8Census(text);
  if (invalid_ == 0) first_invalid_ = PlaceOf(census.first_invalid);
  invalid_ += census.invalid;
  multibyte_ += census.multibyte;
  constexpr uint64_t kBytesPerStray = 10'000;
  if (invalid_ <= multibyte_ || invalid_ * kBytesPerStray <= bytes_) return OkStatus();
  return Invalid(
      "{}: this is not UTF-8: name its encoding, as in --encoding windows-1252, or pass "
      "--encoding utf-8 to skip the bad bytes",
      first_invalid_);
}

}  // namespace firth
