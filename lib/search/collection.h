#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/embed/text_model.h"
#include "lib/search/segment.h"

namespace firth {

// The part that lists, under each segment's name, its documents that were deleted or replaced.
constexpr const char* kDeletionsPart = "deletions";

inline std::string SegmentName(uint32_t number) { return "segment" + std::to_string(number); }

struct DocumentRef {
  uint32_t segment = 0;  // Its place in the collection.
  uint32_t document = 0;

  DocumentRef Following() const { return {segment, document + 1}; }
  auto operator<=>(const DocumentRef&) const = default;
};

// The documents of one version of a search space: its segments, less what was deleted from them.
// Opening reads only the deletions. Thread-safe.
class Collection {
 public:
  // `space` has a record with `search`, and must outlive the collection.
  static StatusOr<Collection> Open(const Space& space);

  const v1::SearchRecord& record() const { return space_->record.search(); }
  const std::string& language() const { return space_->record.options().language(); }
  const TextModel& model() const { return model_; }

  // The row of a word in any of its forms, such as "Running" or "wi-fi".
  std::optional<WordId> RowOfWord(std::string_view word) const;

  size_t segments() const { return segments_.size(); }
  const Segment& segment(size_t place) const { return *segments_[place]; }
  // Deleted ones count until their segment is next merged.
  size_t passages() const { return passages_; }
  double trained_passages() const {
    return space_->record.corpus_tokens() / record().mean_length();
  }

  // Ascending.
  const Array<uint32_t>& deleted(size_t place) const { return deleted_[place]; }
  // For each passage, whether its document was deleted. Empty if none was.
  const std::vector<bool>& deleted_passages(size_t place) const { return deleted_passages_[place]; }
  bool IsDeleted(DocumentRef ref) const;
  std::optional<DocumentRef> Find(std::string_view id) const;
  // The first document from this place on that was not deleted.
  std::optional<DocumentRef> NextLive(DocumentRef from) const;
  Document operator[](DocumentRef ref) const {
    return segment(ref.segment).documents[ref.document];
  }

  // The mean direction of its passages, at length 1, or zero if it has no word with a vector.
  std::vector<float> VectorOf(DocumentRef ref) const;

 private:
  const Space* space_ = nullptr;
  TextModel model_;
  std::vector<std::unique_ptr<Segment>> segments_;
  std::vector<Array<uint32_t>> deleted_;
  std::vector<std::vector<bool>> deleted_passages_;
  size_t passages_ = 0;
};

// A unit vector for each passage, in bytes. `tokens` are of terms.
QuantizedMatrix EmbedPassages(const TextModel& model, std::span<const Passage> passages,
                              std::span<const Token> tokens, size_t threads);

}  // namespace firth
