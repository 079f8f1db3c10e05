#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "lib/base/status.h"

namespace firth {

// The memory that a server may promise to its calls and to its loaded versions. Whoever is about to
// allocate takes a Reservation first, and is refused if there is no room. Thread-safe.
class MemoryBudget {
 public:
  // A reservation up to this size may use the last eighth of the budget, which larger ones may not.
  // So heavy calls cannot shut out cheap ones.
  static constexpr size_t kSmallBytes = size_t{256} << 10;

  // `call_bytes` is for all calls together. It defaults to half of `process_bytes`, but to no more
  // than a gigabyte or a sixteenth, whichever is larger. `process_bytes` defaults to the
  // container's limit, or else the machine's memory.
  explicit MemoryBudget(std::optional<size_t> call_bytes = std::nullopt,
                        std::optional<size_t> process_bytes = std::nullopt);

  // What calls may hold now: `call_bytes`, or what the loaded versions leave if that is less.
  size_t limit() const;
  size_t used() const { return calls_; }
  size_t used_by_versions() const { return versions_; }

  // Has the allocator unmap large blocks as soon as they are freed. By default it learns to keep
  // them, up to 64 MB for each thread.
  static void KeepFewFreedPages();
  // Returns freed pages to the system, if calls have let go of many since the last time.
  void ReleaseFreedPages();

 private:
  friend class Reservation;

  Status TakeForCall(size_t held, size_t wanted);
  Status TakeForVersion(size_t bytes);

  const size_t process_bytes_;  // Less a margin for code, stacks and connections.
  const size_t call_bytes_;
  std::atomic<size_t> calls_ = 0;
  std::atomic<size_t> versions_ = 0;
  std::atomic<size_t> freed_ = 0;
};

// A share of a budget, from none at first until it is destroyed. The budget must outlive it.
class Reservation {
 public:
  enum class For : uint8_t { kCall, kVersion };

  explicit Reservation(MemoryBudget& budget, For use = For::kCall) : budget_(&budget), use_(use) {}
  Reservation(Reservation&& other) noexcept
      : budget_(other.budget_), use_(other.use_), bytes_(std::exchange(other.bytes_, 0)) {}
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation() { ShrinkTo(0); }

  // RESOURCE_EXHAUSTED at once, and no change, if there is no room.
  Status Resize(size_t bytes);
  Status Grow(size_t bytes) { return Resize(bytes_ + bytes); }
  void ShrinkTo(size_t bytes);

  // These move bytes between reservations of one budget, and so cannot fail.
  Reservation Split(size_t bytes);
  void Absorb(Reservation other) { bytes_ += std::exchange(other.bytes_, 0); }

  size_t bytes() const { return bytes_; }

 private:
  MemoryBudget* budget_;
  For use_;
  size_t bytes_ = 0;
};

}  // namespace firth
