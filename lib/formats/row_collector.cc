#include "lib/formats/row_collector.h"

#include "lib/base/machine.h"
#include "lib/simd/vector_ops.h"
#include "lib/text/tokenizer.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// Escapes the words that are not UTF-8. If another word is already spelt that way, the escaped one
// gains a '~', so that no two ever merge.
Lexicon Repaired(Lexicon words, const std::string& file, Reporter& reporter) {
  size_t broken = 0;
  for (WordId id = 0; id < words.size(); ++id) broken += !IsValidUtf8(words[id]);
  if (broken == 0) return words;
  Lexicon repaired;
  std::string example;
  for (WordId id = 0; id < words.size(); ++id) {
    std::string word = EscapeInvalidUtf8(words[id]);
    if (word != words[id]) {
      while (words.Find(word) || repaired.Find(word)) word += '~';
      if (example.empty()) example = word;
    }
    repaired.Add(word);
  }
  reporter.Note(
      fmt::format("{}: words that are not valid UTF-8: {}; their bad bytes are escaped, as in {}",
                  file, broken, Quoted(example)));
  return repaired;
}

}  // namespace

Status CheckShape(uint64_t rows, uint64_t dimension) {
  if (rows > kMaxWords)
    return Invalid("the header promises {} rows; the limit is {}", rows, kMaxWords);
  if (dimension >= 1 && dimension <= kMaxDenseDimension) return OkStatus();
  return Invalid("the dimension is {}; it must be from 1 to {}", dimension, kMaxDenseDimension);
}

Status RowCollector::Commit(std::string_view word, uint64_t count) {
  if (word.empty()) return Invalid("a row has no word");
  // The limit is on the word as it will be stored, where a bad byte takes four.
  if (4 * word.size() > kMaxWordBytes && EscapeInvalidUtf8(word).size() > kMaxWordBytes) {
    return Invalid("the word {} is longer than the limit of {} bytes", Quoted(word), kMaxWordBytes);
  }
  if (std::ranges::any_of(word, [](char c) { return c == '\t' || c == '\n' || c == '\r'; })) {
    return Invalid("the word {} holds a tab or a line break", Quoted(word));
  }
  if (!simd::AllFinite(next())) {
    return Invalid("{} has a value that is not a finite 32-bit number", Quoted(word));
  }
  if (vocabulary_.words.Add(word).second) {
    vocabulary_.counts.push_back(count);
    matrix_.ResizeRows(vocabulary_.size() + 1);
  } else if (duplicates_++ == 0) {
    first_duplicate_ = fmt::format("{} in row {}", Quoted(word), rows_seen());
  }
  return OkStatus();
}

void RowCollector::Revise(absl::FunctionRef<void(std::string_view, std::span<float>)> revise) {
  ParallelFor(AvailableCores(), vocabulary_.size(), 4096, [&](size_t begin, size_t end) {
    for (WordId id = begin; id < end; ++id) revise(vocabulary_.words[id], matrix_[id]);
  });
}

StatusOr<Space> RowCollector::Finish(const std::string& file, std::string format,
                                     Reporter& reporter) && {
  if (vocabulary_.size() == 0) return Invalid("{} holds no vectors", file);
  if (duplicates_ > 0) {
    reporter.Note(fmt::format("{}: duplicate words: {}, such as {}; the first row of each is kept",
                              file, duplicates_, first_duplicate_));
  }
  vocabulary_.words = Repaired(std::move(vocabulary_.words), file, reporter);
  matrix_.ResizeRows(vocabulary_.size());
  Space space{.vocabulary = std::move(vocabulary_), .vectors = {std::move(matrix_)}};
  space.record.set_metric(v1::METRIC_COSINE);
  space.record.set_imported_format(std::move(format));
  return space;
}

}  // namespace firth
