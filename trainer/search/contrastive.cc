#include "trainer/search/contrastive.h"

#include <array>
#include <cmath>

#include "lib/simd/bag_ops.h"
#include "lib/simd/vector_ops.h"

namespace firth {
namespace {

// Far softer than a transformer's 0.05. The vectors need only find a topic, since keywords do the
// rest: from 0.15 to 0.27 they score worse alone and better together.
constexpr float kTemperature = 0.23F;

}  // namespace

ContrastiveTrainer::ContrastiveTrainer(const Examples& examples, std::span<const float> idfs,
                                       float rate, Matrix& vectors, Matrix& squares)
    : examples_(examples),
      idfs_(idfs),
      rate_(rate),
      vectors_(vectors),
      squares_(squares),
      bags_(2 * kBatch),
      lengths_(2 * kBatch),
      texts_(2 * kBatch, vectors.columns()),
      gradients_(2 * kBatch + 1, vectors.columns()),
      passages_(kBatch),
      errors_(kBatch * kBatch),
      uses_(vectors.rows()) {
  for (size_t text = 0; text < texts_.rows(); ++text) text_rows_.push_back(texts_.data(text));
}

TaskResult ContrastiveTrainer::Step(Random& random) {
  const size_t count = DrawBatch(random);
  const double loss = Compare(count);
  Differentiate(count);
  UpdateRows(count);
  return {loss, count, kBatch};
}

size_t ContrastiveTrainer::DrawBatch(Random& random) {
  std::array<std::vector<WordId>, 2> sides;
  std::vector<const float*> rows;
  size_t count = 0;
  for (size_t draw = 0; draw < kBatch; ++draw) {
    passages_[count] = examples_.Draw(random, sides[0], sides[1]);
    if (sides[0].empty() || sides[1].empty()) continue;
    for (size_t side = 0; side < 2; ++side) {
      const size_t text = side * kBatch + count;
      bags_[text].Assign(sides[side], idfs_);
      rows.clear();
      for (const WordId row : bags_[text].rows) rows.push_back(vectors_.data(row));
      lengths_[text] = bags_[text].Embed(rows, vectors_.columns(), texts_.data(text));
    }
    ++count;
  }
  return count;
}

double ContrastiveTrainer::Compare(size_t count) {
  const simd::ConstRows rows = text_rows_;
  simd::DotProducts(rows.first(count), rows.subspan(kBatch, count), vectors_.columns(),
                    errors_.data());
  double loss = 0;
  for (size_t i = 0; i < count; ++i) {
    const std::span<float> row = std::span(errors_).subspan(i * count, count);
    // Another draw of the same passage is no wrong answer.
    constexpr float kNoChance = -10;
    for (size_t j = 0; j < count; ++j)
      row[j] = passages_[j] == passages_[i] && j != i ? kNoChance : row[j];
    simd::Softmax(1 / kTemperature, row);
    loss -= std::log(row[i]);
    row[i] -= 1;
  }
  return loss;
}

// A unit vector u = s / |s| with gradient g gives its sum s the gradient (g - (g.u) u) / |s|. The
// factor of the temperature is left out, since AdaGrad divides it away.
void ContrastiveTrainer::Differentiate(size_t count) {
  const simd::ConstRows rows = text_rows_;
  std::vector<float> weights(count);
  for (size_t side = 0; side < 2; ++side) {
    for (size_t i = 0; i < count; ++i) {
      const size_t text = side * kBatch + i;
      const float scale = 1 / lengths_[text];
      for (size_t j = 0; j < count; ++j)
        weights[j] = scale * errors_[side == 0 ? i * count + j : j * count + i];
      simd::SumWeightedRows(rows.subspan((1 - side) * kBatch, count), weights.data(),
                            vectors_.columns(), gradients_.data(text));
      simd::AddScaled(-simd::Dot(gradients_[text], texts_[text]), texts_[text], gradients_[text]);
    }
  }
}

void ContrastiveTrainer::UpdateRows(size_t count) {
  const auto for_each_use = [&](auto visit) {
    for (size_t i = 0; i < count; ++i) {
      for (const size_t text : {i, kBatch + i}) {
        for (size_t k = 0; k < bags_[text].rows.size(); ++k)
          visit(bags_[text].rows[k], text, bags_[text].weights[k]);
      }
    }
  };
  // A counting sort brings each row's uses together.
  std::vector<WordId> used;
  for_each_use([&](WordId row, size_t, float) {
    if (uses_[row]++ == 0) used.push_back(row);
  });
  uint32_t total = 0;
  for (const WordId row : used) total += std::exchange(uses_[row], total);
  std::vector<const float*> sources(total);
  std::vector<float> weights(total);
  for_each_use([&](WordId row, size_t text, float weight) {
    sources[uses_[row]] = gradients_.data(text);
    weights[uses_[row]++] = weight;
  });

  constexpr size_t kRowsAhead = 4;
  const std::span<float> gradient = gradients_[2 * kBatch];
  uint32_t start = 0;
  for (size_t i = 0; i < used.size(); ++i) {
    if (i + kRowsAhead < used.size()) vectors_.Prefetch(used[i + kRowsAhead]);
    const uint32_t end = std::exchange(uses_[used[i]], 0);
    simd::SumWeightedRows(std::span(sources).subspan(start, end - start), &weights[start],
                          gradient.size(), gradient.data());
    start = end;
    float& square = squares_[0][used[i]];
    square += simd::Dot(gradient, gradient) / gradient.size();
    constexpr float kLeastSquare = 1e-8F;
    simd::AddScaled(-rate_ / std::sqrt(square + kLeastSquare), gradient, vectors_[used[i]]);
  }
}

}  // namespace firth
