#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace firth {

// SplitMix64 (Steele, Lea and Flood 2014). Unlike the standard distributions, it gives the same
// numbers with every compiler, and a stream costs nothing to start.
class Random {
 public:
  // Different streams of one seed are independent.
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(Mix(Mix(seed) + stream)) {}

  uint64_t Next() { return Mix(state_ += 0x9E3779B97F4A7C15); }
  uint32_t Below(uint32_t bound) { return ((Next() >> 32) * bound) >> 32; }
  // In [-0.5, 0.5).
  float Centered() { return static_cast<float>(Next() >> 40) * 0x1p-24F - 0.5F; }

  template <typename T>
  void Shuffle(std::span<T> items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[Below(i)]);
  }

 private:
  static uint64_t Mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace firth
