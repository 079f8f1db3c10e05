#include "lib/index/graph/row_codes.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "lib/index/graph/read_whole.h"

namespace firth {
namespace {

Array<uint8_t> MakeRecords(const Codes& codes, std::span<const WordId> order) {
  const simd::CodeBlocks blocks = codes.view();
  const size_t dimension = blocks.dim;
  const size_t bytes = simd::RecordBytes(dimension);
  Buffer<uint8_t> records(order.size() * bytes);
  // A rounding error points anywhere, so about 1 / sqrt(dimension) of it lies along a query.
  // A few times that is seldom passed.
  const float likely_share = std::min(1.0, 3.5 / std::sqrt(dimension));
  for (size_t slot = 0; slot < order.size(); ++slot) {
    const WordId row = order[slot];
    const uint8_t* pairs = blocks.codes + row / simd::kBlockRows * simd::BlockBytes(dimension) +
                           2 * (row % simd::kBlockRows);
    uint8_t* record = &records[slot * bytes];
    for (size_t group = 0; group < simd::CodeGroups(dimension); ++group)
      std::memcpy(record + 2 * group, pairs + 2 * group * simd::kBlockRows, 2);
    const simd::RowTail tail{blocks.steps[row], likely_share * std::min(blocks.errors[row], 1.0F)};
    std::memcpy(record + bytes - sizeof tail, &tail, sizeof tail);
  }
  return Array(std::move(records));
}

}  // namespace

RowCodes::RowCodes(const Codes& codes, std::span<const WordId> order)
    : RowCodes(codes, MakeRecords(codes, order)) {}

RowCodes::RowCodes(const Codes& codes, Array<uint8_t> records)
    : codes_(codes), dimension_(codes.view().dim), records_(std::move(records)) {}

StatusOr<RowCodes> RowCodes::Open(const Codes& codes, const Part& part) {
  const size_t bytes = codes.rows() * simd::RecordBytes(codes.view().dim);
  FIRTH_ASSIGN_OR_RETURN(auto records, ReadWhole<uint8_t>(part, "records", bytes));
  return RowCodes(codes, std::move(records));
}

void RowCodes::Save(Part& part) const { part.Put("records", records_); }

RowCodes::Estimator::Estimator(const RowCodes& codes, const Selection& selection)
    : codes_(codes), weights_(simd::RecordBytes(codes.dimension_)) {
  std::vector<uint32_t> pairs;
  terms_ = codes.codes_.Encode(selection, pairs);
  terms_.weights = nullptr;
  for (size_t group = 0; group < pairs.size() / 2; ++group) {
    weights_[group] = pairs[2 * group];
    weights_[weights_.size() / 2 + group] = pairs[2 * group + 1];
  }
}

std::span<float> RowCodes::Estimator::operator()(std::span<const uint32_t> slots) {
  if (estimates_.size() < slots.size()) estimates_.resize(slots.size());
  simd::EstimateRecords(codes_.records_.data(), codes_.dimension_, slots, {weights_.data(), terms_},
                        estimates_.data());
  return {estimates_.data(), slots.size()};
}

}  // namespace firth
