#include "lib/base/memory_budget.h"

#include <malloc.h>

#include <algorithm>

#include "lib/base/machine.h"

namespace firth {
namespace {

constexpr size_t kGigabyte = size_t{1} << 30;

double Megabytes(size_t bytes) { return static_cast<double>(bytes) / 1e6; }

size_t DefaultCallBytes(size_t process_bytes) {
  return std::min(process_bytes / 2, std::max(kGigabyte, process_bytes / 16));
}

}  // namespace

MemoryBudget::MemoryBudget(std::optional<size_t> call_bytes, std::optional<size_t> process_bytes)
    : process_bytes_(process_bytes.value_or(AvailableMemory()) / 8 * 7),
      call_bytes_(call_bytes.value_or(DefaultCallBytes(process_bytes_))) {}

size_t MemoryBudget::limit() const { return std::min(call_bytes_, process_bytes_ - versions_); }

Status MemoryBudget::TakeForCall(size_t held, size_t wanted) {
  const size_t room = wanted <= kSmallBytes ? limit() : limit() / 8 * 7;
  if (wanted > room) {
    return Error(StatusCode::kResourceExhausted,
                 "the call needs {:.1f} MB, and this server gives one at most {:.1f} MB: ask for "
                 "less at a time, or give the server more memory",
                 Megabytes(wanted), Megabytes(room));
  }
  const size_t more = wanted - held;
  for (size_t before = calls_; before + more <= room;) {
    if (calls_.compare_exchange_weak(before, before + more)) return OkStatus();
  }
  return absl::ResourceExhaustedError("the server's memory is in use: try again later");
}

Status MemoryBudget::TakeForVersion(size_t bytes) {
  // Calls give way to a version, but keep what they hold and enough to go on being answered.
  const size_t kept = std::max<size_t>(calls_, std::min(call_bytes_, process_bytes_ / 8));
  size_t before = versions_;
  while (before + kept + bytes <= process_bytes_) {
    if (versions_.compare_exchange_weak(before, before + bytes)) return OkStatus();
  }
  return Error(StatusCode::kResourceExhausted,
               "it needs {:.0f} MB of memory, and the server has {:.0f} MB to spare",
               Megabytes(bytes),
               Megabytes(process_bytes_ - std::min(process_bytes_, before + kept)));
}

void MemoryBudget::KeepFewFreedPages() {
  constexpr int kLargeBytes = 2 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargeBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargeBytes);
}

void MemoryBudget::ReleaseFreedPages() {
  // The allocator keeps freed pages in each thread's arena, and walking the arenas takes a
  // millisecond or so.
  if (freed_ < limit() / 64) return;
  freed_ = 0;
  malloc_trim(0);
}

Reservation& Reservation::operator=(Reservation&& other) noexcept {
  ShrinkTo(0);
  budget_ = other.budget_;
  use_ = other.use_;
  bytes_ = std::exchange(other.bytes_, 0);
  return *this;
}

Status Reservation::Resize(size_t bytes) {
  if (bytes > bytes_) {
    FIRTH_RETURN_IF_ERROR(use_ == For::kCall ? budget_->TakeForCall(bytes_, bytes)
                                             : budget_->TakeForVersion(bytes - bytes_));
    bytes_ = bytes;
  }
  ShrinkTo(bytes);
  return OkStatus();
}

Reservation Reservation::Split(size_t bytes) {
  Reservation part(*budget_, use_);
  part.bytes_ = std::min(bytes, bytes_);
  bytes_ -= part.bytes_;
  return part;
}

void Reservation::ShrinkTo(size_t bytes) {
  if (bytes >= bytes_) return;
  const size_t freed = std::exchange(bytes_, bytes) - bytes;
  (use_ == For::kCall ? budget_->calls_ : budget_->versions_) -= freed;
  budget_->freed_.fetch_add(freed, std::memory_order_relaxed);
}

}  // namespace firth
