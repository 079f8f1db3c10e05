#include "lib/formats/fasttext.h"

#include <cstring>

#include "lib/formats/row_collector.h"
#include "lib/simd/vector_ops.h"
#include "lib/text/subwords.h"
#include "lib/text/tokenizer.h"

namespace firth {
namespace {

constexpr uint32_t kFastTextMagic = 793712314;

struct FastTextArguments {
  uint32_t dimension, window, epochs, min_count, negatives, word_ngrams, loss, model, buckets,
      min_length, max_length, update_rate;
  double sample;
};

// A model is: [magic, version], arguments, dictionary, [quantised], input matrix, [quantised],
// output matrix. The earliest files lack the parts in brackets.
class FastTextReader {
 public:
  explicit FastTextReader(Input& input) : input_(input) {}

  StatusOr<Space> Read(Reporter& reporter) {
    FIRTH_RETURN_IF_ERROR(ReadArguments());
    FIRTH_RETURN_IF_ERROR(ReadDictionary());
    part_ = "input matrix";
    FIRTH_ASSIGN_OR_RETURN(const uint64_t rows, ReadMatrixHeader());
    if (rows < words_.size() ||
        (subwords_.max_length() > 0 && rows - words_.size() != subwords_.buckets())) {
      return Fail("its rows do not match the dictionary");
    }
    RowCollector collector(dimension_);
    for (const auto& [word, count] : words_) {
      FIRTH_RETURN_IF_ERROR(Take(collector.next()));
      FIRTH_RETURN_IF_ERROR(At(input_.name(), collector.Commit(word, count)));
    }
    Matrix buckets(0, dimension_);
    for (uint64_t row = 0; row < rows - words_.size(); ++row) {
      buckets.ResizeRows(row + 1);
      FIRTH_RETURN_IF_ERROR(Take(buckets[row]));
      if (!simd::AllFinite(buckets[row])) return Fail("a value is not finite");
    }
    FIRTH_RETURN_IF_ERROR(SkipOutputMatrix());
    const bool has_subwords = subwords_.max_length() > 0 && buckets.rows() > 0;
    // Before bad bytes are escaped, since the n-grams were hashed from the original ones.
    if (has_subwords)
      collector.Revise([&](std::string_view word, std::span<float> row) {
        AverageWithNgrams(buckets, word, row);
      });
    FIRTH_ASSIGN_OR_RETURN(Space space,
                           std::move(collector).Finish(input_.name(), "fasttext", reporter));
    space.record.set_corpus_tokens(tokens_);
    if (has_subwords) {
      *space.record.mutable_subwords() = subwords_;
      space.subwords = std::move(buckets);
    }
    return space;
  }

 private:
  Status Fail(std::string_view reason) const {
    return Invalid("{}: in the {} of this fastText model, at offset {}: {}", input_.name(), part_,
                   input_.offset(), reason);
  }

  template <typename T>
  Status Take(std::span<T> items) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view bytes, input_.Peek(items.size_bytes()));
    if (bytes.size() < items.size_bytes()) return Fail("the file is cut short");
    std::memcpy(items.data(), bytes.data(), bytes.size());
    input_.Skip(bytes.size());
    return OkStatus();
  }

  template <typename... T>
  Status TakeEach(T&... values) {
    Status status;
    ((status = status.ok() ? Take(std::span(&values, 1)) : status), ...);
    return status;
  }

  Status ReadArguments() {
    constexpr uint32_t kSupervised = 3;
    FIRTH_ASSIGN_OR_RETURN(const std::string_view start, input_.Peek(sizeof kFastTextMagic));
    uint32_t magic = 0;
    if (start == BytesOf(std::span(&kFastTextMagic, 1)))
      FIRTH_RETURN_IF_ERROR(TakeEach(magic, version_));
    if (version_ > 12)
      return Fail(fmt::format("version {} is newer than 12, the last that firth knows", version_));
    FastTextArguments arguments{};
    FIRTH_RETURN_IF_ERROR(TakeEach(arguments));
    dimension_ = arguments.dimension;
    subwords_.set_buckets(arguments.buckets);
    subwords_.set_min_length(arguments.min_length);
    // fastText ignores the n-gram lengths that version 11 wrote for a classifier.
    subwords_.set_max_length(
        version_ == 11 && arguments.model == kSupervised ? 0 : arguments.max_length);
    if (subwords_.max_length() > 100)
      return Fail("its n-grams are longer than the limit of 100 characters");
    return At(input_.name(), CheckShape(arguments.buckets, dimension_));
  }

  Status ReadDictionary() {
    part_ = "dictionary";
    uint32_t entries = 0;
    uint32_t words = 0;
    uint32_t labels = 0;
    int64_t pruned = -1;
    FIRTH_RETURN_IF_ERROR(TakeEach(entries, words, labels, tokens_));
    if (version_ > 0) FIRTH_RETURN_IF_ERROR(TakeEach(pruned));
    if (pruned >= 0) return Fail(kQuantized);
    for (uint32_t i = 0; i < entries; ++i) {
      FIRTH_ASSIGN_OR_RETURN(const std::string_view bytes, input_.Peek(kMaxWordBytes + 1));
      const size_t end = bytes.find('\0');
      if (end == bytes.npos) return Fail("a word is cut short, or longer than the limit");
      std::string word(bytes.substr(0, end));
      input_.Skip(end + 1);
      uint64_t count = 0;
      uint8_t type = 0;
      FIRTH_RETURN_IF_ERROR(TakeEach(count, type));
      if (i < words) words_.emplace_back(std::move(word), count);
    }
    return OkStatus();
  }

  StatusOr<uint64_t> ReadMatrixHeader() {
    uint8_t quantized = 0;
    uint64_t rows = 0;
    uint64_t columns = 0;
    if (version_ > 0) FIRTH_RETURN_IF_ERROR(TakeEach(quantized));
    if (quantized != 0 && part_ == "input matrix") return Fail(kQuantized);
    FIRTH_RETURN_IF_ERROR(TakeEach(rows, columns));
    if (columns != dimension_) return Fail("its width is not the model's dimension");
    return rows;
  }

  // It is of no use to queries, but shows that the file is whole.
  Status SkipOutputMatrix() {
    part_ = "output matrix";
    FIRTH_ASSIGN_OR_RETURN(const uint64_t rows, ReadMatrixHeader());
    std::vector<float> unused(dimension_);
    for (uint64_t row = 0; row < rows; ++row) FIRTH_RETURN_IF_ERROR(Take(std::span(unused)));
    return OkStatus();
  }

  void AverageWithNgrams(const Matrix& buckets, std::string_view word, std::span<float> row) const {
    const std::vector<uint32_t> ngrams = SubwordBuckets(word, subwords_);
    const float share = 1.0F / (ngrams.size() + 1);
    for (float& value : row) value *= share;
    for (const uint32_t bucket : ngrams) simd::AddScaled(share, buckets[bucket], row);
  }

  static constexpr std::string_view kQuantized =
      "it is quantised (.ftz): import the .bin or .vec that it was made from";

  Input& input_;
  std::string_view part_ = "header";
  uint32_t version_ = 0;
  size_t dimension_ = 0;
  uint64_t tokens_ = 0;
  v1::Subwords subwords_;
  std::vector<std::pair<std::string, uint64_t>> words_;
};

}  // namespace

// A file without the magic number starts with its dimension and window, whose high bytes are zero.
bool StartsLikeFastText(std::string_view start) {
  std::array<uint32_t, 2> numbers{};
  if (start.size() < sizeof numbers) return false;
  std::memcpy(numbers.data(), start.data(), sizeof numbers);
  return numbers[0] == kFastTextMagic ||
         (numbers[0] <= kMaxDenseDimension && numbers[1] <= UINT16_MAX);
}

StatusOr<Space> ReadFastText(Input& input, Reporter& reporter) {
  return FastTextReader(input).Read(reporter);
}

}  // namespace firth
