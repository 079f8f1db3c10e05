#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lib/base/reporter.h"
#include "lib/base/status.h"
#include "lib/space/space.h"

namespace firth {

// INVALID_ARGUMENT unless a file may hold `rows` vectors of `dimension`.
Status CheckShape(uint64_t rows, uint64_t dimension);

// Gathers the rows of a vector file into a Space, with the rules that all formats share. Memory
// grows with the rows that arrive, whatever a header promised.
class RowCollector {
 public:
  explicit RowCollector(size_t dimension) : matrix_(1, dimension) {}

  // Where the next row's values go.
  std::span<float> next() { return matrix_[vocabulary_.size()]; }
  // Keeps the values in next() as the vector of `word`, unless the word has come before.
  Status Commit(std::string_view word, uint64_t count = 0);

  // Lets `revise` change each row that was kept. It is called from several threads.
  void Revise(absl::FunctionRef<void(std::string_view word, std::span<float> row)> revise);

  uint64_t rows_seen() const { return vocabulary_.size() + duplicates_; }

  StatusOr<Space> Finish(const std::string& file, std::string format, Reporter& reporter) &&;

 private:
  Vocabulary vocabulary_;
  Matrix matrix_;
  uint64_t duplicates_ = 0;
  std::string first_duplicate_;
};

}  // namespace firth
