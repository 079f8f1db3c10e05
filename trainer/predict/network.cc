#include "trainer/predict/network.h"

#include <algorithm>
#include <array>

#include "lib/simd/row_ops.h"
#include "lib/simd/vector_ops.h"
#include "trainer/epochs/epochs.h"
#include "trainer/predict/objective.h"

namespace firth {

Network::Network(const Vocabulary& vocabulary, const v1::SpaceRecord& record, size_t threads)
    : words(vocabulary.size(), record.options().dim()) {
  const v1::TrainingOptions& options = record.options();
  Randomize(words, 2.0F / options.dim(), options.seed(), threads);
  if (record.has_subwords()) {
    ngram_table.emplace(vocabulary, record.subwords());
    ngrams = Matrix(ngram_table->buckets().size(), options.dim());
  }
  if (options.position_weights()) positions = Matrix(2 * size_t{options.window()}, options.dim());
  for (size_t i = 0; i < positions.rows(); ++i) std::ranges::fill(positions[i], 1);
}

double Network::Bytes(size_t words, const v1::SpaceRecord& record) {
  const size_t rows =
      words + OutputRows(record.options(), words) + 2 * size_t{record.subwords().buckets()};
  return 1.0 * rows * record.options().dim() * sizeof(float);
}

void Network::Inherit(const Space& base, std::span<const std::optional<WordId>> now) {
  for (size_t row = 0; ngram_table && row < ngrams.rows(); ++row)
    std::ranges::copy(base.subwords[ngram_table->buckets()[row]], ngrams.data(row));
  if (base.positions.rows() == positions.rows()) {
    for (size_t i = 0; i < positions.rows(); ++i)
      std::ranges::copy(base.positions[i], positions.data(i));
  }
  std::vector<float*> parts;
  for (WordId old = 0; old < now.size(); ++old) {
    const std::optional<WordId> word = now[old];
    if (!word) continue;
    // A stored vector is the mean of its parts, and all but the first are known.
    PartsOf(*word, parts);
    const std::span<float> own = words[*word];
    std::ranges::fill(own, 0);
    simd::AddScaled(parts.size(), base.vectors.DenseRow(old), own);
    for (const float* ngram : std::span(parts).subspan(1))
      simd::AddScaled(-1, {ngram, own.size()}, own);
    // A hierarchical softmax has none to pass on, since new counts make a new tree.
    if (base.outputs.rows() > 0) std::ranges::copy(base.outputs[old], outputs.data(*word));
  }
}

void Network::MoveInto(Space& space, size_t threads) {
  if (ngram_table) {
    ParallelFor(threads, words.rows(), 1024, [&](size_t begin, size_t end) {
      std::vector<float*> parts;
      for (WordId word = begin; word < end; ++word) {
        PartsOf(word, parts);
        simd::AverageRows(parts, words.columns(), std::array{words.data(word)});
      }
    });
    Matrix buckets(space.record.subwords().buckets(), words.columns());
    for (size_t row = 0; row < ngrams.rows(); ++row)
      std::ranges::copy(ngrams[row], buckets.data(ngram_table->buckets()[row]));
    space.subwords = std::move(buckets);
    ngrams = Matrix();
  }
  const bool tree_only = space.record.options().objective() == v1::OBJECTIVE_HIERARCHICAL;
  outputs.ResizeRows(tree_only ? 0 : words.rows());
  space.outputs = std::move(outputs);
  space.positions = std::move(positions);
  space.vectors = std::move(words);
}

void Network::PartsOf(WordId word, std::vector<float*>& parts) {
  parts.assign(1, words.data(word));
  if (!ngram_table) return;
  for (const uint32_t row : ngram_table->RowsOf(word)) parts.push_back(ngrams.data(row));
}

}  // namespace firth
