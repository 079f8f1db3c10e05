#include "trainer/search/segment_writer.h"

#include <algorithm>
#include <numeric>

#include "lib/search/collection.h"
#include "trainer/corpus/corpus.h"
#include "trainer/search/clustering.h"

namespace firth {
namespace {

// Saves the words and their terms, turns the passages' tokens into terms, and returns a number
// above every term's id.
size_t SaveWords(const TextModel& model, const std::string& language, Passages& passages,
                 Part& part) {
  Analyzer analyzer(language);
  const Vocabulary by_count = SelectWords(passages.words, {});
  Lexicon rare;
  Buffer<uint32_t> counts(by_count.size());
  Buffer<TermId> terms(by_count.size());
  std::vector<TermId> terms_as_met(by_count.size());
  for (WordId word = 0; word < by_count.size(); ++word) {
    const std::string stem = analyzer.Stem(by_count.words[word]);
    const std::optional<WordId> row = model.RowOf(stem);
    terms[word] = row ? *row : model.size() + rare.Add(stem).first;
    counts[word] = std::min<uint64_t>(by_count.counts[word], UINT32_MAX);
    terms_as_met[passages.words.words.Find(by_count.words[word]).value_or(0)] = terms[word];
  }
  ToTerms(terms_as_met, passages.tokens);
  part.Put("words", by_count.words);
  part.Put("word_counts", Array(std::move(counts)));
  part.Put("word_terms", Array(std::move(terms)));
  part.Put("rare_terms", rare);
  return model.size() + rare.size();
}

void SaveTitles(const Passages& passages, Part& part) {
  std::vector<Segment::Title> titles;
  for (size_t document = 0; document < passages.titles.size(); ++document) {
    if (passages.titles[document] != 0) titles.push_back({passages.titles[document], document});
  }
  std::ranges::sort(titles);
  part.Put("titles", Array<Segment::Title>::Copy(titles));
}

void SavePassages(const Passages& passages, std::span<const uint32_t> order, Part& part) {
  Buffer<Passage> list(order.size());
  Buffer<Token> tokens;
  Buffer<uint32_t> places(order.size());
  Buffer<uint32_t> starts(passages.titles.size() + 1);
  for (size_t place = 0; place < order.size(); ++place) {
    const Passage& passage = passages.list[order[place]];
    list[place] = passage;
    list[place].first_token = tokens.size();
    tokens.Append(passages.TokensOf(passage));
    places[order[place]] = place;
    ++starts[passage.document + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  part.Put("passages", Array(std::move(list)));
  part.Put("tokens", Array(std::move(tokens)));
  part.Put("passage_order", Array(std::move(places)));
  part.Put("passage_starts", Array(std::move(starts)));
}

Status SaveColumns(const DocumentTable& documents, const Passages& passages,
                   std::span<const uint32_t> order, const v1::SearchRecord& search, Part& part) {
  std::vector<Column::Builder> columns(search.kept_fields_size());
  if (columns.empty()) return OkStatus();
  for (const uint32_t passage : order) {
    FIRTH_ASSIGN_OR_RETURN(const google::protobuf::Struct kept,
                           FieldsOf(documents[passages.list[passage].document]));
    for (size_t i = 0; i < columns.size(); ++i) {
      const auto found = kept.fields().find(search.kept_fields(i));
      columns[i].Add(found == kept.fields().end() ? nullptr : &found->second);
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) columns[i].Save(ColumnName(i), part);
  return OkStatus();
}

// Returns the passages' order.
StatusOr<std::vector<uint32_t>> SaveVectors(const Passages& passages, const TextModel& model,
                                            size_t threads, Part& part) {
  const QuantizedMatrix vectors = EmbedPassages(model, passages.list, passages.tokens, threads);
  FIRTH_ASSIGN_OR_RETURN(Partition partition, PartitionVectors(vectors, threads));
  vectors.Reordered(partition.order).Save("vectors", part);
  partition.centers.Save("centers", part);
  part.Put("cluster_starts", Array<uint32_t>::Copy(partition.starts));
  return std::move(partition.order);
}

}  // namespace

StatusOr<Part> WriteSegment(const DocumentTable& documents, Passages passages,
                            const TextModel& model, const v1::SpaceRecord& record, size_t threads) {
  Part part;
  documents.Save(part);
  SaveTitles(passages, part);
  const size_t terms = SaveWords(model, record.options().language(), passages, part);
  FIRTH_ASSIGN_OR_RETURN(const std::vector<uint32_t> order,
                         SaveVectors(passages, model, threads, part));
  SavePassages(passages, order, part);
  FIRTH_RETURN_IF_ERROR(SaveColumns(documents, passages, order, record.search(), part));
  const auto read = [&](size_t place, std::vector<TermId>& text) {
    const Passage& passage = passages.list[order[place]];
    text.resize(passage.tokens);
    std::ranges::transform(passages.TokensOf(passage), text.begin(), IdOf);
    return passage.length / record.search().mean_length();
  };
  Postings::Save(order.size(), terms, read, part);
  return part;
}

}  // namespace firth
