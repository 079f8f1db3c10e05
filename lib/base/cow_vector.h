#pragma once

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "lib/base/array.h"

namespace firth {

// A copy-on-write vector: it reads an Array in place until something changes it.
template <typename T>
class CowVector {
 public:
  using value_type = T;
  using const_iterator = const T*;

  CowVector() = default;
  CowVector(std::initializer_list<T> items) : own_(items) {}
  CowVector(std::vector<T> items) : own_(std::move(items)) {}
  explicit CowVector(Array<T> items) : shared_(std::move(items)) {}

  size_t size() const { return own_.size() + shared_.size(); }
  const T& operator[](size_t i) const { return shared_.empty() ? own_[i] : shared_[i]; }
  std::span<const T> subspan(size_t first, size_t count) const {
    return shared_.empty() ? std::span(own_).subspan(first, count) : shared_.subspan(first, count);
  }
  const T* data() const { return subspan(0, size()).data(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  bool operator==(const CowVector& other) const { return std::ranges::equal(*this, other); }

  // The array that it reads, or else a copy of its items.
  Array<T> ToArray() const { return own_.empty() ? shared_ : Array<T>::Copy(own_); }

  std::vector<T>& Edit() {
    if (!shared_.empty()) [[unlikely]] {
      own_.assign(shared_.begin(), shared_.end());
      shared_ = {};
    }
    return own_;
  }
  T& operator[](size_t i) { return Edit()[i]; }
  void push_back(const T& item) { Edit().push_back(item); }

 private:
  // At most one of the two has items.
  std::vector<T> own_;
  Array<T> shared_;
};

}  // namespace firth
