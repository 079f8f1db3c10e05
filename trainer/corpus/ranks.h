#pragma once

#include <span>
#include <string>
#include <vector>

namespace firth {

// The processes of one run across machines. Every rank makes the same calls in the same order, from
// one thread. A failure ends the whole run.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual size_t rank() const = 0;
  virtual size_t size() const = 0;

  // Each value becomes its sum over the ranks.
  virtual void Sum(std::span<float> values) = 0;
  virtual void Sum(std::span<double> values) = 0;
  // Every rank gets the bytes of rank `from`, at the same length.
  virtual void Broadcast(size_t from, std::span<char> bytes) = 0;
  // After a run that succeeded. A rank that exits without it stops the others.
  virtual void Finish() = 0;

  // One number from each rank.
  std::vector<double> Gather(double own) {
    std::vector<double> all(size());
    all[rank()] = own;
    Sum(all);
    return all;
  }
};

}  // namespace firth
