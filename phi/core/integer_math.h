#pragma once

#include <cstdint>

#include "phi/core/enforce.h"

namespace phi::inline v1 {

constexpr int64_t CeilDiv(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr int64_t RoundUp(int64_t value, int64_t multiple) {
  return CeilDiv(value, multiple) * multiple;
}

// `what` names the quantity in the error.
inline int64_t CheckedMul(int64_t a, int64_t b, const char* what) {
  int64_t product = 0;
  PADDLE_ENFORCE(!__builtin_mul_overflow(a, b, &product),
                 errors::InvalidArgument("%s overflows 64 bits", what));
  return product;
}

inline int64_t CheckedAdd(int64_t a, int64_t b, const char* what) {
  int64_t sum = 0;
  PADDLE_ENFORCE(!__builtin_add_overflow(a, b, &sum),
                 errors::InvalidArgument("%s overflows 64 bits", what));
  return sum;
}

}  // namespace phi::inline v1
