#include <algorithm>

#include "lib/records/cutters.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// The longest start of `text` that ends between words, or failing that between characters.
std::string_view FirstPiece(std::string_view text) {
  for (const std::string_view boundary : {"\n", " ", "\t", "\r", "。"}) {
    if (const size_t at = text.rfind(boundary); at != text.npos)
      return text.substr(0, at + boundary.size());
  }
  size_t cut = text.size() - 1;
  while (cut > text.size() - 4 && IsContinuationByte(text[cut])) --cut;
  return text.substr(0, cut);
}

}  // namespace

Status CutLines(Input& input, bool in_pieces, ChunkWriter& chunks) {
  const size_t limit = in_pieces ? kChunkBytes : kMaxRecordBytes;
  bool continued = false;
  for (uint64_t number = 1;;) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view whole, input.PeekLine(0, limit));
    const std::string_view line = WithoutLineEnding(whole);
    if (line.size() == limit) {
      if (!in_pieces) return RecordTooLong(input.name(), number);
      const std::string_view piece = FirstPiece(line);
      FIRTH_RETURN_IF_ERROR(chunks.AddPiece({number}, piece));
      input.Skip(piece.size());
      continued = true;
      continue;
    }
    if (std::exchange(continued, false) || !Trim(line).empty())
      FIRTH_RETURN_IF_ERROR(chunks.Add({number}, line));
    if (whole.empty()) return OkStatus();
    input.Skip(whole.size());
    ++number;
  }
}

Status CutWholeFile(Input& input, bool in_pieces, ChunkWriter& chunks) {
  const size_t limit = in_pieces ? kChunkBytes : kMaxRecordBytes;
  for (uint64_t line = 1;;) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view text, input.Peek(limit));
    if (text.size() < limit) return chunks.Add({line}, text);
    if (!in_pieces) return RecordTooLong(input.name(), line);
    const std::string_view piece = FirstPiece(text);
    FIRTH_RETURN_IF_ERROR(chunks.AddPiece({line}, piece));
    line += std::ranges::count(piece, '\n');
    input.Skip(piece.size());
  }
}

}  // namespace firth
