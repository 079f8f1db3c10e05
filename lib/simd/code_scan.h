// Four-bit codes of unit vectors, and the scan that bounds their scores from above.
//
// Component j of row r is approximated as mean[j] + spread[j] * step[r] * (code - 7.5), and
// error[r] is the length of what that misses. Rows come in blocks of 32. A block holds 64 bytes for
// each four components: byte 2 * row + i has component i in its low half and i + 2 in its high
// half.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace firth::simd {

constexpr size_t kBlockRows = 32;
constexpr size_t CodeGroups(size_t dim) { return (dim + 3) / 4; }
constexpr size_t BlockBytes(size_t dim) { return CodeGroups(dim) * 2 * kBlockRows; }

struct EncodedRow {
  float step;
  float error;
  float code_length;  // The length of the vector of (code - 7.5).
};

// All four arrays are aligned and padded as Matrix rows are; a spread of 0 ignores a component.
struct Quantizer {
  const float* mean;
  const float* spread;
  const float* inverse_spread;
  float* scratch;
  size_t dim;
};

// Encodes scale * row, a Matrix row, as row `slot` of `block`.
EncodedRow EncodeRow(const Quantizer& quantizer, const float* row, float scale, size_t slot,
                     uint8_t* block);

// A run of blocks, and a value for each of their rows.
struct CodeBlocks {
  const uint8_t* codes;
  const float* steps;
  const float* errors;
  const float* lengths;
  size_t dim;
};

// With I = the sum of (code - 8) * weight, which must fit in 16 bits, a row's bound is
//   b = step * (slope * I + intercept) + base + error,
// or length * (b - curvature * length) if the query `uses_lengths`.
struct CodeQuery {
  // 2 * CodeGroups(dim) entries: the signed 8-bit weights of two components, repeated once.
  const uint32_t* weights;
  int16_t start;  // -8 * the sum of the weights, modulo 2^16.
  bool uses_lengths;
  float slope;
  float intercept;
  float base;
  float curvature;
  float threshold;
  // If not null, no row is listed, and this takes the bound of each that is scanned.
  float* every_bound = nullptr;
};

struct Candidate {
  uint32_t query;
  uint32_t row;
  float bound;
};

// Lists each row of blocks [first_block, end_block) whose bound is not below a query's threshold,
// and returns how many. `found` has room for every pair; `scratch` for 2 * BlockBytes(dim).
size_t ScanCodes(const CodeBlocks& blocks, size_t first_block, size_t end_block,
                 std::span<const CodeQuery> queries, uint8_t* scratch, Candidate* found);

// The same codes with each row's together, for rows that are read one here and one there. A record
// has the row's two bytes for each four components, and ends with a RowTail.
struct RowTail {
  float step;
  float margin;
};
constexpr size_t RecordBytes(size_t dim) {
  return (2 * CodeGroups(dim) + sizeof(RowTail) + 31) / 32 * 32;
}

// A cosine query for records. `weights` has RecordBytes(dim) / 2 pairs for the low halves of the
// bytes and then as many for the high halves, with zeros past the codes.
struct RecordQuery {
  const uint16_t* weights;
  CodeQuery terms;
};

// Gives each of `rows` its bound, with its margin in place of its error.
void EstimateRecords(const uint8_t* records, size_t dim, std::span<const uint32_t> rows,
                     const RecordQuery& query, float* estimates);

}  // namespace firth::simd
