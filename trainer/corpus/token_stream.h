#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "lib/base/file.h"
#include "lib/text/lexicon.h"

namespace firth {

constexpr WordId kEndOfDocument = std::numeric_limits<WordId>::max();
// Stands for a word outside the vocabulary while phrases are learned, so that none spans it.
constexpr WordId kGap = kEndOfDocument - 1;

// Word ids in a temporary file, so that text is tokenised once and memory does not grow with it.
// Reads are thread-safe.
class TokenStream {
 public:
  static StatusOr<TokenStream> Create(const fs::path& folder) {
    TokenStream stream;
    FIRTH_ASSIGN_OR_RETURN(stream.file_, File::Scratch(folder));
    return stream;
  }

  Status Append(std::span<const WordId> ids) {
    FIRTH_RETURN_IF_ERROR(file_.Write(BytesOf(ids)));
    size_ += ids.size();
    return OkStatus();
  }

  Status Read(uint64_t first, std::span<WordId> ids) const {
    return file_.ReadAt(first * sizeof(WordId), ids);
  }

  // Visits the whole stream in order, a piece at a time.
  Status ForEachPiece(absl::FunctionRef<Status(std::span<const WordId>)> visit) const {
    std::vector<WordId> piece;
    for (uint64_t first = 0; first < size_; first += piece.size()) {
      piece.resize(std::min<uint64_t>(size_ - first, 1 << 16));
      FIRTH_RETURN_IF_ERROR(Read(first, piece));
      FIRTH_RETURN_IF_ERROR(visit(piece));
    }
    return OkStatus();
  }

  uint64_t size() const { return size_; }

 private:
  File file_;
  uint64_t size_ = 0;
};

}  // namespace firth
