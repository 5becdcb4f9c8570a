#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>

#include "phi/core/enforce.h"

namespace phi::inline v1 {

inline constexpr int kMaxRank = 64;

// One plain value for each axis, without the heap: a tiny transpose cannot afford malloc.
// Only the values in use are initialised or copied.
template <typename T>
class AxisVector {
 public:
  using value_type = T;

  // Not `= default`, which would zero the whole array on value initialisation.
  AxisVector() {}
  AxisVector(std::initializer_list<T> values) : AxisVector(values.begin(), values.end()) {}
  template <typename Iterator>
  AxisVector(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(static_cast<T>(*first));
  }
  AxisVector(const AxisVector& other) { *this = other; }
  AxisVector& operator=(const AxisVector& other) {
    if (this == &other) return *this;
    size_ = other.size_;
    for (int i = 0; i < size_; ++i) values_[i] = other.values_[i];
    return *this;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return values_; }
  const T* data() const { return values_; }
  T* begin() { return values_; }
  const T* begin() const { return values_; }
  T* end() { return values_ + size_; }
  const T* end() const { return values_ + size_; }
  T& operator[](std::ptrdiff_t index) { return values_[index]; }
  const T& operator[](std::ptrdiff_t index) const { return values_[index]; }
  T& back() { return values_[size_ - 1]; }
  const T& back() const { return values_[size_ - 1]; }

  void push_back(const T& value) {
    PADDLE_ENFORCE_LT(size_, kMaxRank,
                      errors::InvalidArgument("a tensor has at most %d axes", kMaxRank));
    values_[size_++] = value;
  }
  void pop_back() { --size_; }
  void clear() { size_ = 0; }
  void erase(T* position) {
    std::copy(position + 1, end(), position);
    --size_;
  }

  friend bool operator==(const AxisVector& a, const AxisVector& b) {
    if (a.size_ != b.size_) return false;
    for (int i = 0; i < a.size_; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }

  friend std::ostream& operator<<(std::ostream& os, const AxisVector& values) {
    os << '[';
    for (int i = 0; i < values.size_; ++i) os << (i > 0 ? ", " : "") << values[i];
    return os << ']';
  }

 private:
  int size_ = 0;
  T values_[kMaxRank];
};

}  // namespace phi::inline v1
