#pragma once

#include <cstdint>
#include <vector>

#include "phi/core/axis_vector.h"

namespace phi::inline v1 {

// The extents, or the strides, of a tensor of rank 0 to 64.
class DDim : public AxisVector<int64_t> {
 public:
  using AxisVector::AxisVector;
  DDim() {}
  DDim(std::initializer_list<int64_t> values) : AxisVector(values) {}
  template <typename Int>
  DDim(const std::vector<Int>& values) : AxisVector(values.begin(), values.end()) {}
  template <typename Int>
  DDim(const Int* values, int rank) : AxisVector(values, values + rank) {}

  const int64_t* Get() const { return data(); }
  int64_t at(int axis) const {
    PADDLE_ENFORCE(axis >= 0 && axis < size(),
                   errors::OutOfRange("axis %d is outside rank %d", axis, size()));
    return (*this)[axis];
  }
};

inline DDim make_ddim(const DDim& dims) { return dims; }

template <typename Int = int64_t>
std::vector<Int> vectorize(const DDim& dims) {
  return std::vector<Int>(dims.begin(), dims.end());
}

// The number of elements. Throws on a negative extent and on overflow.
PHI_API int64_t product(const DDim& dims);

// The strides, in elements, of a dense tensor in C order.
PHI_API DDim DenseStrides(const DDim& dims);

namespace common {
using ::phi::DDim;
using ::phi::make_ddim;
using ::phi::product;
using ::phi::vectorize;
}  // namespace common

}  // namespace phi::inline v1
