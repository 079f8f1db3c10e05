#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace firth {

// Maps, grows, shrinks or (at zero bytes) frees anonymous memory. Throws std::bad_alloc.
void* RemapPages(void* pages, size_t old_bytes, size_t new_bytes);
void UnmapPages(void* pages, size_t bytes) noexcept;

// A large array that starts as zeros. It is page-aligned, asks for huge pages, costs memory only
// where it is touched, and grows without a copy, so its peak is its size and not twice that.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(size_t size) { Resize(size); }
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Buffer() { UnmapPages(data_, capacity_ * sizeof(T)); }

  // Items that something else owns. It must only be used as const.
  static Buffer View(std::span<const T> items) {
    Buffer view;
    view.data_ = const_cast<T*>(items.data());
    view.size_ = items.size();
    return view;
  }

  // New items are zero. Shrinking gives the memory back.
  void Resize(size_t size) {
    if (size < size_) {
      constexpr size_t kLargestPage = 65536;
      std::fill(data_ + size, data_ + std::min(size_, size + kLargestPage / sizeof(T) + 1), T{});
      Reserve(size);
    } else if (size > capacity_) {
      Reserve(std::max(size, 2 * capacity_));
    }
    size_ = size;
  }

  void Append(std::span<const T> items) {
    Resize(size_ + items.size());
    std::ranges::copy(items, end() - items.size());
  }

  size_t size() const { return size_; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }

 private:
  void Reserve(size_t capacity) {
    data_ = static_cast<T*>(RemapPages(data_, capacity_ * sizeof(T), capacity * sizeof(T)));
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace firth
