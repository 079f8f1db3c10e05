#include "trainer/count/glove.h"

#include <cmath>

#include "lib/base/machine.h"
#include "lib/simd/glove_step.h"
#include "lib/simd/vector_ops.h"
#include "trainer/count/counting.h"
#include "trainer/epochs/epochs.h"

namespace firth {
namespace {

using simd::GlovePair;

// The counts on disk, in shuffled tiles. Words are dealt into groups like cards, and a tile has the
// pairs between two groups: a fair sample of the whole matrix whose vectors fit in the cache.
class PairTiles {
 public:
  PairTiles(File file, const v1::TrainingOptions& options, size_t groups)
      : file_(std::move(file)), options_(options), groups_(groups), partners_(groups / 2 + 1) {}

  // The matrix is symmetric, so a group keeps only its pairs with the half of the groups after it.
  Status Add(size_t group, const CountedRows& rows) {
    std::vector<uint32_t> partner_of(groups_);
    for (size_t other = 0; other < groups_; ++other)
      partner_of[other] = (other + groups_ - group) % groups_;
    for (size_t i = 0; i < rows.size(); ++i) {
      const WordId word = group + i * groups_;
      for (const Cell& cell : rows[i]) {
        const size_t partner = partner_of[cell.column % groups_];
        if (partner >= partners_.size() || (partner == 0 && cell.column < word)) continue;
        // Eq. 9: min(1, x / x_max)^0.75.
        const float root = std::sqrt(std::min<float>(1, cell.value / options_.x_max()));
        partners_[partner].push_back(
            {word, cell.column, std::log(cell.value), root * std::sqrt(root)});
      }
    }
    for (std::vector<GlovePair>& tile : partners_) {
      if (tile.empty()) continue;
      Random(options_.seed(), ~starts_.size()).Shuffle(std::span(tile));
      FIRTH_RETURN_IF_ERROR(file_.Write(BytesOf(std::span(tile))));
      starts_.push_back(starts_.back() + tile.size());
      tile.clear();
    }
    return OkStatus();
  }

  Status Read(size_t tile, std::vector<GlovePair>& pairs) const {
    pairs.resize(starts_[tile + 1] - starts_[tile]);
    return file_.ReadAt(starts_[tile] * sizeof(GlovePair), std::span(pairs));
  }

  size_t size() const { return starts_.size() - 1; }
  uint64_t pairs() const { return starts_.back(); }

 private:
  File file_;
  const v1::TrainingOptions& options_;
  uint32_t groups_;
  std::vector<std::vector<GlovePair>> partners_;
  std::vector<uint64_t> starts_ = {0};
};

// Odd, so that of any two groups exactly one has the other in the half after it.
size_t GroupCount(const Corpus& corpus, const v1::TrainingOptions& options) {
  constexpr size_t kGroupBytes = size_t{2} << 20;
  constexpr size_t kGroupTokens = 1'000'000;
  const size_t for_cache =
      corpus.vocabulary.size() * options.dim() * 2 * sizeof(float) / kGroupBytes;
  return std::clamp<size_t>(std::max(for_cache, corpus.stream.size() / kGroupTokens), 15, 1023) | 1;
}

}  // namespace

Status TrainGlove(const Corpus& corpus, const TrainingContext& training, Space& space) {
  const v1::TrainingOptions& options = space.record.options();
  const WordId words = corpus.vocabulary.size();
  FIRTH_RETURN_IF_ERROR(CheckMemory(2.0 * words * options.dim() * sizeof(float), "training"));
  std::vector<RowGroup> groups(GroupCount(corpus, options));
  for (WordId i = 0; i < groups.size(); ++i)
    groups[i] = {i, words, static_cast<WordId>(groups.size())};
  FIRTH_ASSIGN_OR_RETURN(File file, File::Scratch(training.scratch));
  PairTiles tiles(std::move(file), options, groups.size());
  FIRTH_RETURN_IF_ERROR(
      CountRows(corpus, options, groups, training,
                [&](size_t group, const CountedRows& rows) { return tiles.Add(group, rows); }));
  if (tiles.size() == 0) return Invalid("no two words occur in one document: see --documents");

  Matrix vectors(2 * size_t{words}, options.dim());
  Randomize(vectors, 1.0F / options.dim(), options.seed(), training.threads);
  Matrix extra_floats(1, vectors.rows() * sizeof(simd::GloveExtras) / sizeof(float));
  auto* extras = reinterpret_cast<simd::GloveExtras*>(extra_floats.data());
  std::uninitialized_fill_n(extras, vectors.rows(), simd::GloveExtras{0, 1, 1});
  const simd::GloveModel model{vectors.data(), extras, vectors.columns(), vectors.stride(),
                               static_cast<float>(options.learning_rate())};
  std::vector<std::vector<GlovePair>> buffers(training.threads);
  const EpochPlan plan{options.epochs(),  tiles.size(), options.seed(),
                       2 * tiles.pairs(), "cells",      {&vectors, &extra_floats}};
  const auto fit = [&](Task& task) -> StatusOr<TaskResult> {
    std::vector<GlovePair>& pairs = buffers[task.thread];
    FIRTH_RETURN_IF_ERROR(tiles.Read(task.part, pairs));
    return TaskResult{simd::FitPairs(model, pairs), 2 * pairs.size(), 2 * pairs.size()};
  };
  FIRTH_RETURN_IF_ERROR(RunEpochs(plan, corpus, training, fit, space.record));

  for (size_t word = 0; word < words; ++word) {
    simd::AddScaled(1, vectors[2 * word], vectors[2 * word + 1]);
    std::ranges::copy(vectors[2 * word + 1], vectors.data(word));
  }
  vectors.ResizeRows(words);
  space.vectors = std::move(vectors);
  return OkStatus();
}

}  // namespace firth
