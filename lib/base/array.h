#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>

#include <absl/functional/function_ref.h>

#include "lib/base/buffer.h"
#include "lib/base/status.h"

namespace firth {

// Stored bytes do not match their checksum. Only a version that was opened lazily throws it.
class DamagedError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What `work` returns, or DATA_LOSS if it read something damaged.
inline Status CatchDamage(absl::FunctionRef<Status()> work) {
  try {
    return work();
  } catch (const DamagedError& error) {
    return absl::DataLossError(error.what());
  }
}

// The file behind a mapped array.
class ArraySource {
 public:
  virtual ~ArraySource() = default;
  // Verifies the pages that hold `bytes`, each at most once. Throws DamagedError. Thread-safe.
  virtual void Check(std::span<const std::byte> bytes) const = 0;
  virtual bool verified() const = 0;
};

// Immutable items, in memory or mapped from a file, contiguous and aligned to 64 bytes. A copy
// shares them and keeps them alive. Each accessor verifies what it returns, unless that was done
// when the array was opened: so take one item or a subspan where that is all you need.
template <typename T>
class Array {
 public:
  using value_type = T;
  using const_iterator = const T*;

  Array() = default;
  explicit Array(Buffer<T>&& items) {
    const auto owner = std::make_shared<const Buffer<T>>(std::move(items));
    items_ = {owner->data(), owner->size()};
    owner_ = owner;
  }
  // `owner` keeps the items and their source alive.
  Array(std::span<const T> items, std::shared_ptr<const void> owner,
        const ArraySource* source = nullptr)
      : items_(items),
        owner_(std::move(owner)),
        source_(source),
        lazy_(source != nullptr && !source->verified()) {}

  static Array Copy(std::span<const T> items) {
    Buffer<T> copy;
    copy.Append(items);
    return Array(std::move(copy));
  }

  size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }

  const T& operator[](size_t i) const { return subspan(i, 1)[0]; }
  std::span<const T> subspan(size_t first, size_t count) const {
    const std::span<const T> items = items_.subspan(first, count);
    if (lazy_) [[unlikely]]
      source_->Check(std::as_bytes(items));
    return items;
  }
  std::span<const T> span() const { return subspan(0, size()); }
  const T* data() const { return span().data(); }
  const T* begin() const { return data(); }
  const T* end() const { return items_.data() + size(); }

  // For prefetching, and for views whose owner does the checking.
  std::span<const T> unchecked() const { return items_; }
  // Null unless it is mapped.
  const ArraySource* source() const { return source_; }

  // The same bytes as items of another type.
  template <typename U>
  Array<U> As() const {
    return {{reinterpret_cast<const U*>(items_.data()), items_.size_bytes() / sizeof(U)},
            owner_,
            source_};
  }

 private:
  std::span<const T> items_;
  std::shared_ptr<const void> owner_;
  const ArraySource* source_ = nullptr;
  bool lazy_ = false;
};

}  // namespace firth
