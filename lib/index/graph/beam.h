#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace firth {

// The best slots that a search has met, in order, and which of them it has yet to go on from.
class Beam {
 public:
  struct Entry {
    float estimate;
    uint32_t slot : 31;
    uint32_t followed : 1;
  };

  // Holds the best `wanted` slots, and up to `width` in all. With d the cosine distance of the last
  // wanted one, the others are within (1 + slack) d. So a query whose best rows stand out
  // ends soon, and one among many equals goes on.
  Beam(size_t wanted, size_t width, float slack) : wanted_(wanted), width_(width), slack_(slack) {
    entries_.reserve(width + 1);
  }

  // No slot may be offered twice.
  void Offer(std::span<const uint32_t> slots, std::span<const float> estimates) {
    offered_ += slots.size();
    for (size_t i = 0; i < slots.size(); ++i) {
      if (estimates[i] > floor_) Insert({estimates[i], slots[i], 0});
    }
  }

  // The best slot that has not been returned before.
  std::optional<uint32_t> Next() {
    while (next_ < entries_.size() && entries_[next_].followed) ++next_;
    if (next_ >= entries_.size()) return std::nullopt;
    entries_[next_].followed = 1;
    return uint32_t{entries_[next_].slot};
  }

  std::span<const Entry> entries() const { return entries_; }
  size_t offered() const { return offered_; }

 private:
  // Among closer rows the codes blur the order, so the slack must not shrink with the distance.
  static constexpr float kLeastDistance = 0.2F;

  void Insert(Entry entry) {
    size_t place = entries_.size();
    entries_.push_back(entry);
    for (; place > 0 && entries_[place - 1].estimate < entry.estimate; --place)
      entries_[place] = entries_[place - 1];
    entries_[place] = entry;
    next_ = std::min(next_, place);
    if (entries_.size() < wanted_) return;
    const float last = entries_[wanted_ - 1].estimate;
    floor_ = last - slack_ * std::max(kLeastDistance, 1 - last);
    while (entries_.size() > width_ || entries_.back().estimate < floor_) entries_.pop_back();
    if (entries_.size() == width_) floor_ = entries_.back().estimate;
  }

  size_t wanted_;
  size_t width_;
  float slack_;
  std::vector<Entry> entries_;
  size_t next_ = 0;
  size_t offered_ = 0;
  float floor_ = -HUGE_VALF;
};

}  // namespace firth
