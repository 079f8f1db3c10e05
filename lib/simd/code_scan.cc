#include "lib/simd/code_scan.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/simd/code_scan.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lib/simd/reduce-inl.h"

HWY_BEFORE_NAMESPACE();
namespace firth::simd::HWY_NAMESPACE {

// One lane for each row: a pair of codes, a pair of weights or a running sum.
using Pairs = hn::CappedTag<uint16_t, kBlockRows>;
using PairVector = hn::Vec<Pairs>;
constexpr size_t kPairLanes = hn::MaxLanes(Pairs());
constexpr size_t kBlockVectors = kBlockRows / kPairLanes;
// Queries that share each load of codes: as many as leave their sums in registers.
constexpr size_t kQueryTile = std::max<size_t>(1, 12 / kBlockVectors);
// Unpacking takes registers too, which only the widest vectors have to spare.
constexpr size_t kPackedTile = kBlockVectors == 1 ? kQueryTile : std::min<size_t>(4, kQueryTile);

HWY_INLINE Vector Centered(const Quantizer& quantizer, const float* row, float scale, size_t at) {
  const Floats d;
  return hn::MulSub(hn::Load(d, row + at), hn::Set(d, scale), hn::Load(d, quantizer.mean + at));
}

// Leaves one code to a byte in the quantizer's scratch.
EncodedRow RoundToStep(const Quantizer& quantizer, const float* row, float scale, float step) {
  const Floats d;
  auto misses = hn::Zero(d);
  auto levels = hn::Zero(d);
  auto* codes = reinterpret_cast<uint8_t*>(quantizer.scratch);
  for (size_t at = 0; at < quantizer.dim; at += kLanes) {
    const auto value = Centered(quantizer, row, scale, at);
    const auto steps = hn::Mul(hn::Load(d, quantizer.inverse_spread + at), hn::Set(d, 1 / step));
    const auto exact = hn::MulAdd(value, steps, hn::Set(d, 7.5F));
    const auto code = hn::NearestInt(hn::Clamp(exact, hn::Zero(d), hn::Set(d, 15.0F)));
    const auto level = hn::Sub(hn::ConvertTo(d, code), hn::Set(d, 7.5F));
    const auto unit = hn::Mul(hn::Load(d, quantizer.spread + at), hn::Set(d, step));
    const auto miss = hn::NegMulAdd(level, unit, value);
    misses = hn::MulAdd(miss, miss, misses);
    levels = hn::MulAdd(level, level, levels);
    const hn::Rebind<uint8_t, Floats> bytes;
    hn::StoreU(hn::DemoteTo(bytes, code), bytes, codes + at);
  }
  return {step, std::sqrt(Total(misses)), std::sqrt(Total(levels))};
}

EncodedRow EncodeRow(const Quantizer& quantizer, const float* row, float scale, size_t slot,
                     uint8_t* block) {
  const Floats d;
  const size_t dim = quantizer.dim;
  auto squares = hn::Zero(d);
  auto largest = hn::Zero(d);
  for (size_t at = 0; at < dim; at += kLanes) {
    const auto value =
        hn::Mul(Centered(quantizer, row, scale, at), hn::Load(d, quantizer.inverse_spread + at));
    squares = hn::MulAdd(value, value, squares);
    largest = hn::Max(largest, hn::Abs(value));
  }
  // 0.335 deviations is the best step for 16 even levels on a normal distribution (Max 1960).
  const float unclipped = std::max(1e-20F, hn::GetLane(hn::MaxOfLanes(d, largest)) / 7.5F);
  const float usual = std::clamp(0.34F * std::sqrt(Total(squares) / dim), 1e-20F, unclipped);
  EncodedRow best = RoundToStep(quantizer, row, scale, usual);
  // A row with a few very large components does better with coarser steps.
  while (unclipped > 1.6F * usual && best.step < unclipped) {
    const EncodedRow coarser = RoundToStep(quantizer, row, scale, 1.2F * best.step);
    if (coarser.error >= best.error) {
      RoundToStep(quantizer, row, scale, best.step);
      break;
    }
    best = coarser;
  }
  const auto* codes = reinterpret_cast<const uint8_t*>(quantizer.scratch);
  for (size_t group = 0; group < CodeGroups(dim); ++group) {
    uint32_t four = 0;
    std::memcpy(&four, codes + 4 * group, sizeof four);
    const auto packed = static_cast<uint16_t>((four & 0x0F0F) | (four >> 12 & 0xF0F0));
    std::memcpy(block + 2 * (group * kBlockRows + slot), &packed, sizeof packed);
  }
  return best;
}

// Each lane's two unsigned bytes times its two signed bytes, added. Highway 1.0.3 lacks this.
template <class V>
HWY_INLINE V MultiplyPairs(V codes, V weights) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  if constexpr (sizeof(V) == 64) {
    return V{_mm512_maddubs_epi16(codes.raw, weights.raw)};
  } else if constexpr (sizeof(V) == 32) {
    return V{_mm256_maddubs_epi16(codes.raw, weights.raw)};
  } else {
    return V{_mm_maddubs_epi16(codes.raw, weights.raw)};
  }
#else
  const hn::RebindToSigned<hn::DFromV<V> > d;
  const auto both = hn::BitCast(d, weights);
  const auto low = hn::Mul(hn::And(hn::BitCast(d, codes), hn::Set(d, 0xFF)),
                           hn::ShiftRight<8>(hn::ShiftLeft<8>(both)));
  const auto high = hn::Mul(hn::BitCast(d, hn::ShiftRight<8>(codes)), hn::ShiftRight<8>(both));
  return hn::BitCast(hn::DFromV<V>(), hn::Add(low, high));
#endif
}

// Broadcasting 32 bits from memory needs no shuffle, which is why each pair is stored twice.
HWY_INLINE PairVector BroadcastWeights(uint32_t twice) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Pairs(), static_cast<uint16_t>(twice));
#else
  return hn::BitCast(Pairs(), hn::Set(hn::Repartition<uint32_t, Pairs>(), twice));
#endif
}

template <class V>
HWY_INLINE V LowCodes(V packed) {
  return hn::And(packed, hn::Set(hn::DFromV<V>(), 0x0F0F));
}
template <class V>
HWY_INLINE V HighCodes(V packed) {
  return LowCodes(hn::ShiftRight<4>(packed));
}

// InRegister keeps GCC from starting every product first and spilling the sums to make room.
//
// The sums wrap around freely: only the final one has to fit. So there is no widening step, and a
// multiply and an add do the work of four float FMAs.
template <size_t kQueries>
HWY_INLINE void Accumulate(const PairVector* codes, const uint32_t* const* weights, size_t pair,
                           PairVector* sums) {
#pragma GCC unroll 16
  for (size_t q = 0; q < kQueries; ++q) {
    const PairVector weight = BroadcastWeights(weights[q][pair]);
#pragma GCC unroll 4
    for (size_t v = 0; v < kBlockVectors; ++v) {
      const PairVector sum = hn::Add(sums[q * kBlockVectors + v], MultiplyPairs(codes[v], weight));
      sums[q * kBlockVectors + v] = InRegister(sum);
    }
  }
}

struct Scan {
  const CodeBlocks& blocks;
  std::span<const CodeQuery> queries;
  Candidate* found;
  size_t start_row;
  size_t first_row = 0;  // Of the current block.
};

HWY_INLINE void ListCandidates(const int16_t* sums, size_t query_index, Scan& scan) {
  const Floats d;
  const CodeQuery& query = scan.queries[query_index];
  HWY_ALIGN float bounds[kBlockRows];
  auto all_below = hn::FirstN(d, hn::Lanes(d));
  for (size_t i = 0; i < kBlockRows; i += hn::Lanes(d)) {
    const size_t row = scan.first_row + i;
    const auto narrow = hn::LoadU(hn::Rebind<int16_t, Floats>(), sums + i);
    const auto sum = hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<Floats>(), narrow));
    auto bound = hn::MulAdd(hn::MulAdd(sum, hn::Set(d, query.slope), hn::Set(d, query.intercept)),
                            hn::Load(d, scan.blocks.steps + row),
                            hn::Add(hn::Load(d, scan.blocks.errors + row), hn::Set(d, query.base)));
    if (query.uses_lengths) {
      const auto length = hn::Load(d, scan.blocks.lengths + row);
      bound = hn::Mul(length, hn::NegMulAdd(hn::Set(d, query.curvature), length, bound));
    }
    hn::Store(bound, d, bounds + i);
    all_below = hn::And(all_below, hn::Lt(bound, hn::Set(d, query.threshold)));
  }
  if (query.every_bound != nullptr) {
    std::memcpy(query.every_bound + (scan.first_row - scan.start_row), bounds, sizeof bounds);
    return;
  }
  if (HWY_LIKELY(hn::AllTrue(d, all_below))) return;
  uint32_t below = 0;
  for (size_t i = 0; i < kBlockRows; i += hn::Lanes(d)) {
    uint8_t bits[8] = {};
    hn::StoreMaskBits(d, hn::Lt(hn::Load(d, bounds + i), hn::Set(d, query.threshold)), bits);
    below |= static_cast<uint32_t>(bits[0] | bits[1] << 8) << i;
  }
  for (uint32_t rest = ~below; rest != 0; rest &= rest - 1) {
    const int i = std::countr_zero(rest);
    *scan.found++ = {static_cast<uint32_t>(query_index), static_cast<uint32_t>(scan.first_row + i),
                     bounds[i]};
  }
}

// Scores one block for kQueries queries, from its packed codes or from one code to a byte.
template <size_t kQueries, bool kPacked>
HWY_NOINLINE void ScanTile(const uint16_t* block, size_t first_query, Scan& scan) {
  const Pairs d;
  PairVector sums[kQueries * kBlockVectors];
  const uint32_t* weights[kQueries];
#pragma GCC unroll 16
  for (size_t q = 0; q < kQueries; ++q) {
    const CodeQuery& query = scan.queries[first_query + q];
    weights[q] = query.weights;
    for (size_t v = 0; v < kBlockVectors; ++v) {
      sums[q * kBlockVectors + v] = hn::Set(d, static_cast<uint16_t>(query.start));
    }
  }
  const size_t pairs = 2 * CodeGroups(scan.blocks.dim);
  for (size_t pair = 0; pair < pairs; pair += kPacked ? 2 : 1, block += kBlockRows) {
    PairVector codes[kBlockVectors];
    if constexpr (kPacked) {
      constexpr size_t kLinesAhead = 48;
      __builtin_prefetch(block + kLinesAhead * kBlockRows);
      for (size_t v = 0; v < kBlockVectors; ++v)
        codes[v] = LowCodes(hn::Load(d, block + v * kPairLanes));
      Accumulate<kQueries>(codes, weights, pair, sums);
      for (size_t v = 0; v < kBlockVectors; ++v)
        codes[v] = HighCodes(hn::Load(d, block + v * kPairLanes));
      Accumulate<kQueries>(codes, weights, pair + 1, sums);
    } else {
      for (size_t v = 0; v < kBlockVectors; ++v) codes[v] = hn::Load(d, block + v * kPairLanes);
      Accumulate<kQueries>(codes, weights, pair, sums);
    }
  }
  HWY_ALIGN int16_t totals[kQueries * kBlockRows];
  const hn::RebindToSigned<Pairs> signed_pairs;
#pragma GCC unroll 32
  for (size_t i = 0; i < kQueries * kBlockVectors; ++i) {
    hn::Store(hn::BitCast(signed_pairs, sums[i]), signed_pairs, totals + i * kPairLanes);
  }
  for (size_t q = 0; q < kQueries; ++q)
    ListCandidates(totals + q * kBlockRows, first_query + q, scan);
}

// Takes queries from `first` up to `end` in tiles of kQueries, then in ever smaller tiles.
template <size_t kQueries>
HWY_INLINE void ScanPacked(const uint16_t* block, size_t first, size_t end, Scan& scan) {
  for (; first + kQueries <= end; first += kQueries) ScanTile<kQueries, true>(block, first, scan);
  if constexpr (kQueries > 1) ScanPacked<kQueries / 2>(block, first, end, scan);
}

HWY_INLINE void Unpack(const uint16_t* block, size_t groups, uint16_t* unpacked) {
  const Pairs d;
  for (size_t group = 0; group < groups; ++group) {
    __builtin_prefetch(block + (groups + group) * kBlockRows, 0, 2);
    for (size_t i = 0; i < kBlockRows; i += kPairLanes) {
      const PairVector packed = hn::Load(d, block + group * kBlockRows + i);
      hn::Store(LowCodes(packed), d, unpacked + 2 * group * kBlockRows + i);
      hn::Store(HighCodes(packed), d, unpacked + (2 * group + 1) * kBlockRows + i);
    }
  }
}

size_t ScanCodes(const CodeBlocks& blocks, size_t first_block, size_t end_block,
                 std::span<const CodeQuery> queries, uint8_t* scratch, Candidate* found) {
  // Unpacking a block once pays when several tiles of queries will read it.
  const size_t tiled =
      queries.size() < 3 * kQueryTile ? 0 : queries.size() / kQueryTile * kQueryTile;
  auto* unpacked = reinterpret_cast<uint16_t*>(scratch);
  Scan scan{blocks, queries, found, first_block * kBlockRows};
  for (size_t index = first_block; index < end_block; ++index) {
    const auto* block =
        reinterpret_cast<const uint16_t*>(blocks.codes + index * BlockBytes(blocks.dim));
    scan.first_row = index * kBlockRows;
    ScanPacked<kPackedTile>(block, tiled, queries.size(), scan);
    if (tiled > 0) Unpack(block, CodeGroups(blocks.dim), unpacked);
    for (size_t q = 0; q < tiled; q += kQueryTile) ScanTile<kQueryTile, false>(unpacked, q, scan);
  }
  return scan.found - found;
}

// The sum of a vector's 16-bit lanes is the sum of the result's lanes, modulo 2^16. Floats hold
// these exactly, and can be summed four vectors at a time.
template <class D>
HWY_INLINE Vector WidenSums(D /*d*/, hn::Vec<D> sums) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Floats(), hn::GetLane(sums));
#else
  const hn::Repartition<int32_t, D> wide;
  const auto both = hn::BitCast(wide, sums);
  const auto folded = hn::ShiftRight<16>(hn::Add(both, hn::ShiftLeft<16>(both)));
  const auto floats = hn::ConvertTo(hn::RebindToFloat<decltype(wide)>(), folded);
  if constexpr (sizeof floats < sizeof(Vector)) {
    return hn::ZeroExtendVector(Floats(), floats);
  } else {
    return floats;
  }
#endif
}

void EstimateRecords(const uint8_t* records, size_t dim, std::span<const uint32_t> rows,
                     const RecordQuery& query, float* estimates) {
  constexpr size_t kTile = 4;
  constexpr size_t kBatch = 64;
  constexpr size_t kRowsAhead = 16;
  const hn::CappedTag<uint16_t, 16> d;
  const size_t bytes = RecordBytes(dim);
  const size_t pairs = bytes / 2;
  const auto fetch = [&](size_t i) {
    for (size_t at = 0; at < bytes; at += 64) __builtin_prefetch(records + rows[i] * bytes + at);
  };
  for (size_t i = 0; i < std::min(kRowsAhead, rows.size()); ++i) fetch(i);
  for (size_t batch = 0; batch < rows.size(); batch += kBatch) {
    const size_t count = std::min(kBatch, rows.size() - batch);
    float totals[kBatch];
    RowTail tails[kBatch];
    for (size_t first = 0; first < count; first += kTile) {
      const uint16_t* codes[kTile];
      hn::Vec<decltype(d)> sums[kTile];
#pragma GCC unroll 4
      for (size_t i = 0; i < kTile; ++i) {
        if (batch + first + i + kRowsAhead < rows.size()) fetch(batch + first + i + kRowsAhead);
        const uint8_t* record = records + rows[batch + std::min(first + i, count - 1)] * bytes;
        codes[i] = reinterpret_cast<const uint16_t*>(record);
        std::memcpy(&tails[first + i], record + bytes - sizeof(RowTail), sizeof(RowTail));
        sums[i] = hn::Zero(d);
      }
      for (size_t at = 0; at < pairs; at += hn::Lanes(d)) {
        const auto low = hn::LoadU(d, query.weights + at);
        const auto high = hn::LoadU(d, query.weights + pairs + at);
#pragma GCC unroll 4
        for (size_t i = 0; i < kTile; ++i) {
          const auto packed = hn::Load(d, codes[i] + at);
          sums[i] = hn::Add(sums[i], hn::Add(MultiplyPairs(LowCodes(packed), low),
                                             MultiplyPairs(HighCodes(packed), high)));
        }
      }
      const Vector wide[kTile] = {WidenSums(d, sums[0]), WidenSums(d, sums[1]),
                                  WidenSums(d, sums[2]), WidenSums(d, sums[3])};
      StoreFourSums(wide, totals + first);
    }
    const CodeQuery terms = query.terms;
    for (size_t i = 0; i < count; ++i) {
      const auto sum = static_cast<int16_t>(static_cast<int>(totals[i]) + terms.start);
      estimates[batch + i] =
          tails[i].step * (terms.slope * sum + terms.intercept) + (terms.base + tails[i].margin);
    }
  }
}

}  // namespace firth::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firth::simd {

HWY_EXPORT(EncodeRow);
HWY_EXPORT(ScanCodes);
HWY_EXPORT(EstimateRecords);

EncodedRow EncodeRow(const Quantizer& quantizer, const float* row, float scale, size_t slot,
                     uint8_t* block) {
  return HWY_DYNAMIC_DISPATCH(EncodeRow)(quantizer, row, scale, slot, block);
}

size_t ScanCodes(const CodeBlocks& blocks, size_t first_block, size_t end_block,
                 std::span<const CodeQuery> queries, uint8_t* scratch, Candidate* found) {
  return HWY_DYNAMIC_DISPATCH(ScanCodes)(blocks, first_block, end_block, queries, scratch, found);
}

void EstimateRecords(const uint8_t* records, size_t dim, std::span<const uint32_t> rows,
                     const RecordQuery& query, float* estimates) {
  HWY_DYNAMIC_DISPATCH(EstimateRecords)(records, dim, rows, query, estimates);
}

}  // namespace firth::simd
#endif
