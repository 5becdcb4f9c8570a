#pragma once

#include <cstdint>
#include <type_traits>

#include "phi/core/export.h"

namespace phi::inline v1 {

namespace detail {

struct FloatFormat {
  int exponent_bits;
  int mantissa_bits;
  bool has_infinity;  // Without it, only the all-ones pattern is NaN, and overflow gives NaN.
};

PHI_API uint32_t EncodeFloat(double value, FloatFormat format);
PHI_API float DecodeFloat(uint32_t bits, FloatFormat format);

}  // namespace detail

// A storage type narrower than float. Arithmetic happens in float, through the conversions, which
// round to nearest even. They serve scalars; kernels convert whole vectors themselves.
template <int kExponentBits, int kMantissaBits, bool kHasInfinity = true>
struct PHI_API SmallFloat {
  using Bits = std::conditional_t<(kExponentBits + kMantissaBits < 8), uint8_t, uint16_t>;
  static constexpr detail::FloatFormat kFormat{kExponentBits, kMantissaBits, kHasInfinity};

  SmallFloat() = default;
  explicit SmallFloat(double value) : x(static_cast<Bits>(detail::EncodeFloat(value, kFormat))) {}
  operator float() const { return detail::DecodeFloat(x, kFormat); }

  // Two operands of this type give this type, as in PaddlePaddle.
  friend SmallFloat operator+(SmallFloat a, SmallFloat b) {
    return SmallFloat(float{a} + float{b});
  }
  friend SmallFloat operator-(SmallFloat a, SmallFloat b) {
    return SmallFloat(float{a} - float{b});
  }
  friend SmallFloat operator*(SmallFloat a, SmallFloat b) {
    return SmallFloat(float{a} * float{b});
  }
  friend SmallFloat operator/(SmallFloat a, SmallFloat b) {
    return SmallFloat(float{a} / float{b});
  }
  SmallFloat operator-() const { return SmallFloat(-float{*this}); }
  SmallFloat& operator+=(SmallFloat other) { return *this = *this + other; }
  SmallFloat& operator-=(SmallFloat other) { return *this = *this - other; }
  SmallFloat& operator*=(SmallFloat other) { return *this = *this * other; }
  SmallFloat& operator/=(SmallFloat other) { return *this = *this / other; }

  Bits x;
};

}  // namespace phi::inline v1
