#include "phi/core/ddim.h"

namespace phi::inline v1 {

int64_t product(const DDim& dims) {
  // Zero extents are left out of the check, so that dense strides cannot overflow either.
  int64_t nonzero = 1;
  bool empty = false;
  for (const int64_t extent : dims) {
    PADDLE_ENFORCE_GE(extent, 0, errors::InvalidArgument("shape %s has a negative extent", dims));
    empty |= extent == 0;
    PADDLE_ENFORCE(!__builtin_mul_overflow(nonzero, std::max<int64_t>(extent, 1), &nonzero),
                   errors::InvalidArgument("the size of shape %s overflows 64 bits", dims));
  }
  return empty ? 0 : nonzero;
}

DDim DenseStrides(const DDim& dims) {
  DDim strides = dims;
  uint64_t stride = 1;  // Unsigned, because product() is what reports an overflow.
  for (int axis = dims.size() - 1; axis >= 0; --axis) {
    strides[axis] = static_cast<int64_t>(stride);
    stride *= std::max<int64_t>(dims[axis], 1);
  }
  return strides;
}

}  // namespace phi::inline v1
