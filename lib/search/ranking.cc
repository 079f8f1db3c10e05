#include "lib/search/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace firth {
namespace {

// These maximise a smoothed nDCG@10 on every second query of the test collections that
// docs/performance.md lists, and of a product catalogue. One set serves every collection.
constexpr float kBm25Weight = 3.9F;
constexpr float kCoverageWeight = 15;
constexpr float kProximityWeight = 5.5F;
constexpr float kCosineWeight = 16;
constexpr float kWordMatchWeight = 7.5F;
constexpr float kTitleMatchWeight = 2.3F;
constexpr float kVectorFeedbackWeight = 13;
constexpr float kTermFeedbackWeight = 15;
constexpr float kVectorTemperature = 0.7F;
constexpr float kTermTemperature = 3.5F;
constexpr size_t kFeedbackPassages = 10;

// How far the texts' vectors and feedback count. Few or short documents teach the vectors little:
// at full weight they cost 0.2 points on 240 paragraphs, and 0.6 on a catalogue of short titles.
float TrustIn(const Collection& collection) {
  constexpr double kEnoughPassages = 1000;
  constexpr double kEnoughWords = 40;
  constexpr double kLeastTrust = 0.4;
  const v1::SearchRecord& record = collection.record();
  const double share = std::min(collection.trained_passages() / kEnoughPassages,
                                record.mean_length() / kEnoughWords);
  return std::clamp(std::sqrt(share), kLeastTrust, 1.0);
}

std::vector<float> Cosines(std::span<const PassageView> passages, simd::ConstRows others,
                           size_t dimension) {
  std::vector<simd::ByteRow> rows(passages.size());
  std::ranges::transform(passages, rows.begin(), &PassageView::vector);
  std::vector<float> cosines(rows.size() * others.size());
  simd::DotByteRows(rows, others, dimension, cosines.data());
  for (float& cosine : cosines) cosine = std::max(0.0F, cosine);
  return cosines;
}

// Pseudo-relevance feedback. Each of the best passages has a share of the softmax of their scores.
// So where one stands out, as when a question repeats its answer's words, feedback only confirms
// it; where many are level, it favours what they have in common.
class Feedback {
 public:
  explicit Feedback(const std::vector<Score>& scores) : best_(scores.size()) {
    std::iota(best_.begin(), best_.end(), 0);
    std::ranges::stable_sort(best_, std::greater(), [&](size_t i) { return scores[i].total(); });
    best_.resize(std::min(best_.size(), kFeedbackPassages));
    for (const size_t i : best_) gaps_.push_back(scores[i].total() - scores[best_[0]].total());
  }

  // The cube lets only near neighbours count.
  void AddByVectors(std::span<const PassageView> passages, size_t dimension,
                    std::vector<Score>& scores) const {
    std::vector<std::vector<float>> vectors(best_.size());
    std::vector<const float*> rows(best_.size());
    for (size_t j = 0; j < best_.size(); ++j) {
      vectors[j] = Expanded(passages[best_[j]].vector, dimension);
      rows[j] = vectors[j].data();
    }
    const std::vector<float> cosines = Cosines(passages, rows, dimension);
    const std::vector<float> shares = Shares(kVectorTemperature);
    for (size_t i = 0; i < scores.size(); ++i) {
      for (size_t j = 0; j < shares.size(); ++j) {
        const float cosine = cosines[i * shares.size() + j];
        scores[i].feedback += kVectorFeedbackWeight * shares[j] * cosine * cosine * cosine;
      }
    }
  }

  void AddByTerms(const TermWeights& terms, std::vector<Score>& scores) const {
    const std::vector<float> shares = Shares(kTermTemperature);
    std::vector<float> mean(terms.distinct);
    for (size_t j = 0; j < best_.size(); ++j) {
      for (const auto& [term, weight] : terms[best_[j]]) mean[term] += shares[j] * weight;
    }
    for (size_t i = 0; i < scores.size(); ++i) {
      float product = 0;
      for (const auto& [term, weight] : terms[i]) product += mean[term] * weight;
      scores[i].feedback += kTermFeedbackWeight * product;
    }
  }

 private:
  std::vector<float> Shares(float temperature) const {
    std::vector<float> shares = gaps_;
    simd::Softmax(1 / temperature, shares);
    return shares;
  }

  std::vector<size_t> best_;
  std::vector<float> gaps_;  // Their scores, less the highest.
};

}  // namespace

std::vector<Score> RankPassages(const Collection& collection, const TextQuery& query,
                                std::span<const PassageView> passages,
                                const std::vector<bool>& titled) {
  const size_t dimension = collection.model().dimension();
  const Measurements measured = Measure(collection, query, passages);
  const std::vector<float> cosines =
      query.vector.empty() ? std::vector<float>(passages.size())
                           : Cosines(passages, std::array{query.vector.data()}, dimension);
  const float trust = TrustIn(collection);
  std::vector<Score> scores;
  for (size_t i = 0; i < passages.size(); ++i) {
    const Signals& signals = measured.signals[i];
    scores.push_back({.keywords = kBm25Weight * signals.bm25 + kCoverageWeight * signals.coverage +
                                  kProximityWeight * signals.proximity,
                      .meaning = trust * kCosineWeight * cosines[i] +
                                 kWordMatchWeight * signals.word_match +
                                 kTitleMatchWeight * signals.title_match});
  }
  const Feedback feedback(scores);
  feedback.AddByVectors(passages, dimension, scores);
  feedback.AddByTerms(measured.terms, scores);

  for (Score& score : scores) score.feedback *= trust;

  double highest = 0;
  for (const Score& score : scores) highest = std::max(highest, score.total());
  for (size_t i = 0; i < passages.size(); ++i) {
    if (titled[i]) scores[i].title = std::ceil(highest) + 1;
  }
  return scores;
}

}  // namespace firth
