#include "lib/search/signals.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "lib/space/bm25.h"

namespace firth {
namespace {

// Of the few values that were tried for each, these gave the best nDCG on the tuning queries.
constexpr float kHalfWeightPosition = 25;
constexpr int kUntitledHead = 10;
constexpr int kCloseWords = 3;

// The matches of so many terms stay in registers while a passage is read.
constexpr size_t kTermsAtOnce = 8;

// Gives the passages' distinct terms small numbers, called slots, so that each is compared with the
// query once. The query's own terms have the first slots, then one stands for every other term
// without a vector, and then come the rest.
class Slots {
 public:
  Slots(const TextModel& model, const TextQuery& query, std::span<const PassageView> passages)
      : rows(query.terms.size() + 1, kAbsentTerm) {
    size_t count = 0;
    for (const PassageView& view : passages) {
      count += view.tokens.size();
      for (size_t at = 0; at < view.tokens.size(); at += 16) __builtin_prefetch(&view.tokens[at]);
    }
    tokens.reserve(count);
    table_.resize(std::bit_ceil(2 * (std::min(count, model.size()) + rows.size())));
    for (size_t i = 0; i < query.terms.size(); ++i) {
      if (const std::optional<WordId> row = query.terms[i].row)
        Place(*row) = {rows[i] = *row, static_cast<uint32_t>(i)};
    }
    for (const PassageView& view : passages) {
      for (const Token token : view.tokens) {
        const TermId term = IdOf(token);
        uint32_t slot = 0;
        if (term >= model.size()) {
          slot = std::ranges::find(view.query_ids, term) - view.query_ids.begin();
        } else {
          Entry& entry = Place(term);
          if (entry.row == kAbsentTerm) {
            entry = {term, static_cast<uint32_t>(rows.size())};
            rows.push_back(term);
          }
          slot = entry.slot;
        }
        tokens.push_back(slot | (token & kJoinedToken));
      }
    }
  }

  std::vector<WordId> rows;   // Each slot's, or kAbsentTerm.
  std::vector<Token> tokens;  // Of slots: every passage's, end to end.

 private:
  struct Entry {
    WordId row = kAbsentTerm;
    uint32_t slot = 0;
  };

  // Rows are in order of frequency, so the common ones never collide when taken as their own hash.
  Entry& Place(WordId row) {
    for (size_t at = row;; at += 127) {
      Entry& entry = table_[at & (table_.size() - 1)];
      if (entry.row == row || entry.row == kAbsentTerm) return entry;
    }
  }

  std::vector<Entry> table_;
};

// matches[slot * terms + term], as Signals::word_match defines a match.
std::vector<float> MatchTable(const TextModel& model, const TextQuery& query, const Slots& slots) {
  const size_t terms = query.terms.size();
  const std::vector<int8_t> no_bytes(model.dimension());
  std::vector<simd::ByteRow> left(slots.rows.size(), {no_bytes.data(), 0});
  for (size_t slot = 0; slot < left.size(); ++slot) {
    if (slots.rows[slot] != kAbsentTerm) left[slot] = model.directions().Bytes(slots.rows[slot]);
  }
  std::vector<std::vector<float>> vectors(terms);
  std::vector<const float*> right(terms);
  for (size_t term = 0; term < terms; ++term) {
    vectors[term] = Expanded(left[term], model.dimension());
    right[term] = vectors[term].data();
  }
  std::vector<float> matches(left.size() * terms + kTermsAtOnce);
  simd::DotByteRows(left, right, model.dimension(), matches.data());
  for (float& match : matches) match = match > 0 ? match * match : 0;
  for (size_t term = 0; term < terms; ++term) matches[term * terms + term] = 1;
  return matches;
}

class PassageReader {
 public:
  PassageReader(const Collection& collection, const TextQuery& query, const Slots& slots)
      : query_(query),
        terms_(query.terms.size()),
        mean_length_(collection.record().mean_length()),
        matches_(MatchTable(collection.model(), query, slots)),
        idfs_(slots.rows.size()),
        counts_(slots.rows.size()),
        pairs_of_(terms_) {
    for (const QueryTerm& term : query.terms) total_weight_ += term.weight;
    const std::span<const float> idfs = collection.model().idfs();
    for (size_t slot = 0; slot < idfs_.size(); ++slot)
      idfs_[slot] = slots.rows[slot] == kAbsentTerm ? 0 : idfs[slots.rows[slot]];
    for (size_t pair = 0; pair < query.neighbors.size(); ++pair) {
      const auto [a, b] = query.neighbors[pair];
      pairs_of_[a].emplace_back(pair, b);
      pairs_of_[b].emplace_back(pair, a);
    }
  }

  Signals Read(const Passage& passage, std::span<const Token> tokens, TermWeights& weights) {
    Signals signals;
    MatchWords(passage, tokens, signals);
    signals.proximity = Proximity(tokens);
    WeighTerms(passage, tokens, signals, weights);
    return signals;
  }

 private:
  void MatchWords(const Passage& passage, std::span<const Token> tokens, Signals& signals) {
    const int head = passage.title_length > 0 ? passage.title_length : kUntitledHead;
    for (size_t first = 0; first < terms_; first += kTermsAtOnce) {
      // Past the last term these read the next slot's matches, and are not used.
      std::array<float, kTermsAtOnce> anywhere{};
      std::array<float, kTermsAtOnce> in_head{};
      int position = -1;
      for (const Token token : tokens.first(passage.tokens - passage.query_tokens)) {
        position += (token & kJoinedToken) == 0;
        const float* matches = &matches_[IdOf(token) * terms_ + first];
        const float decay = kHalfWeightPosition / (kHalfWeightPosition + position);
        const float heads = position < head ? 1 : 0;
#pragma GCC unroll 1
        for (size_t i = 0; i < kTermsAtOnce; ++i) {
          anywhere[i] = std::max(anywhere[i], decay * matches[i]);
          in_head[i] = std::max(in_head[i], heads * matches[i]);
        }
      }
      for (size_t i = 0; i < std::min(kTermsAtOnce, terms_ - first); ++i) {
        signals.word_match += query_.terms[first + i].weight * anywhere[i];
        signals.title_match += query_.terms[first + i].weight * in_head[i];
      }
    }
  }

  // A pair that is found close n times adds n / (n + 1/2) of its lighter term's weight.
  float Proximity(std::span<const Token> tokens) {
    last_seen_.assign(terms_, -2 * kCloseWords);
    times_close_.assign(query_.neighbors.size(), 0);
    int position = 0;
    for (const Token token : tokens) {
      if (token & kJoinedToken) continue;
      ++position;
      if (token >= terms_) continue;
      for (const auto& [pair, other] : pairs_of_[token])
        times_close_[pair] += position - last_seen_[other] <= kCloseWords;
      last_seen_[token] = position;
    }
    float sum = 0;
    for (size_t pair = 0; pair < times_close_.size(); ++pair) {
      const auto [a, b] = query_.neighbors[pair];
      sum += std::min(query_.terms[a].weight, query_.terms[b].weight) * times_close_[pair] /
             (times_close_[pair] + 0.5F);
    }
    return sum;
  }

  // Sets bm25 and coverage, and adds the passage to `weights`.
  void WeighTerms(const Passage& passage, std::span<const Token> tokens, Signals& signals,
                  TermWeights& weights) {
    for (const Token token : tokens) ++counts_[IdOf(token)];
    float share = 0;
    float squares = 0;
    for (const Token token : tokens) {
      const uint32_t slot = IdOf(token);
      if (counts_[slot] == 0) continue;
      const float saturation =
          bm25::Saturation(std::exchange(counts_[slot], 0), passage.length / mean_length_);
      if (slot < terms_) {
        signals.bm25 += query_.terms[slot].weight * saturation;
        share += query_.terms[slot].weight / total_weight_;
      }
      if (idfs_[slot] == 0) continue;
      const float weight = idfs_[slot] * saturation;
      weights.entries.push_back({slot, weight});
      squares += weight * weight;
    }
    const float scale = 1 / std::sqrt(squares);
    for (auto& entry : std::span(weights.entries).subspan(weights.starts.back()))
      entry.weight *= scale;
    weights.starts.push_back(weights.entries.size());
    signals.coverage = share * share * share * share;
  }

  const TextQuery& query_;
  const size_t terms_;
  const float mean_length_;
  const std::vector<float> matches_;
  float total_weight_ = 0;
  std::vector<float> idfs_;
  std::vector<uint32_t> counts_;
  // For each term, its pairs among the query's neighbours and the other term of each.
  std::vector<std::vector<std::pair<uint32_t, uint32_t>>> pairs_of_;
  std::vector<int> last_seen_;
  std::vector<uint32_t> times_close_;
};

}  // namespace

Measurements Measure(const Collection& collection, const TextQuery& query,
                     std::span<const PassageView> passages) {
  const Slots slots(collection.model(), query, passages);
  PassageReader reader(collection, query, slots);
  Measurements measured;
  measured.terms.entries.reserve(slots.tokens.size());
  std::span<const Token> rest = slots.tokens;
  for (const PassageView& view : passages) {
    measured.signals.push_back(
        reader.Read(view.passage, rest.first(view.tokens.size()), measured.terms));
    rest = rest.subspan(view.tokens.size());
  }
  measured.terms.distinct = slots.rows.size();
  return measured;
}

}  // namespace firth
