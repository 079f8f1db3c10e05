#include "lib/search/collection.h"

#include <algorithm>
#include <cmath>

#include "lib/simd/vector_ops.h"

namespace firth {
namespace {

std::vector<float> EmbedTokens(const TextModel& model, std::span<const Token> tokens) {
  std::vector<WordId> rows;
  rows.reserve(tokens.size());
  for (const Token token : tokens) {
    if (IdOf(token) < model.size()) rows.push_back(IdOf(token));
  }
  return model.Embed(rows);
}

}  // namespace

StatusOr<Collection> Collection::Open(const Space& space) {
  Collection collection;
  collection.space_ = &space;
  const std::string& language = collection.language();
  if (language != kNoLanguage && !HasStemmer(language))
    return Error(StatusCode::kFailedPrecondition, "this Snowball has no stemmer for {}", language);
  FIRTH_ASSIGN_OR_RETURN(collection.model_, TextModel::Open(space));
  for (const uint32_t number : collection.record().segments()) {
    FIRTH_ASSIGN_OR_RETURN(const Part part, PartOf(space.parts, SegmentName(number)));
    FIRTH_ASSIGN_OR_RETURN(collection.segments_.emplace_back(),
                           Segment::Open(part, collection.record().kept_fields_size()));
    const Segment& segment = *collection.segments_.back();
    collection.passages_ += segment.passages.size();
    FIRTH_ASSIGN_OR_RETURN(const Part deletions, PartOf(space.parts, kDeletionsPart));
    FIRTH_ASSIGN_OR_RETURN(collection.deleted_.emplace_back(),
                           deletions.Get<uint32_t>(SegmentName(number)));
    std::vector<bool>& marks = collection.deleted_passages_.emplace_back();
    for (const uint32_t document : collection.deleted_.back()) {
      marks.resize(segment.passages.size());
      for (const uint32_t passage : segment.PassagesOf(document)) marks[passage] = true;
    }
  }
  return collection;
}

std::optional<WordId> Collection::RowOfWord(std::string_view word) const {
  Analyzer analyzer(language());
  std::string whole;
  analyzer.Split(word, [&](const SearchToken& token) {
    if (!token.joined) whole += token.text;
  });
  return whole.empty() ? std::nullopt : model_.RowOf(analyzer.Stem(whole));
}

bool Collection::IsDeleted(DocumentRef ref) const {
  const std::vector<bool>& marks = deleted_passages_[ref.segment];
  return !marks.empty() && marks[segment(ref.segment).PassagesOf(ref.document).front()];
}

std::optional<DocumentRef> Collection::Find(std::string_view id) const {
  for (uint32_t place = 0; place < segments(); ++place) {
    const std::optional<uint32_t> document = segment(place).documents.Find(id);
    if (document && !IsDeleted({place, *document})) return DocumentRef{place, *document};
  }
  return std::nullopt;
}

std::optional<DocumentRef> Collection::NextLive(DocumentRef from) const {
  for (; from.segment < segments(); from = {from.segment + 1, 0}) {
    for (; from.document < segment(from.segment).documents.size(); ++from.document) {
      if (!IsDeleted(from)) return from;
    }
  }
  return std::nullopt;
}

std::vector<float> Collection::VectorOf(DocumentRef ref) const {
  const Segment& home = segment(ref.segment);
  std::vector<float> sum(model_.dimension());
  for (const uint32_t passage : home.PassagesOf(ref.document))
    simd::AddScaled(1, EmbedTokens(model_, home.TokensOf(home.passages[passage])), sum);
  simd::ScaleToUnitLength(sum);
  return sum;
}

QuantizedMatrix EmbedPassages(const TextModel& model, std::span<const Passage> passages,
                              std::span<const Token> tokens, size_t threads) {
  const auto embed = [&](size_t i, std::span<float> vector) {
    std::ranges::copy(
        EmbedTokens(model, tokens.subspan(passages[i].first_token, passages[i].tokens)),
        vector.begin());
  };
  return {passages.size(), model.dimension(), QuantizedMatrix::Precision::kInt8, threads, embed};
}

}  // namespace firth
