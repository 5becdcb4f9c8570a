#include "phi/core/small_float.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace phi::inline v1::detail {
namespace {

// The exponent of the smallest normal number, which denormals share.
int MinExponent(FloatFormat format) { return 2 - (1 << (format.exponent_bits - 1)); }

uint32_t SignBit(FloatFormat format) { return 1U << (format.exponent_bits + format.mantissa_bits); }

// The first pattern past the finite numbers.
uint32_t Overflow(FloatFormat format) {
  return SignBit(format) - (format.has_infinity ? 1U << format.mantissa_bits : 1U);
}

}  // namespace

uint32_t EncodeFloat(double value, FloatFormat format) {
  const uint32_t sign = std::signbit(value) ? SignBit(format) : 0;
  if (std::isnan(value)) return sign | (SignBit(format) - 1);
  if (std::isinf(value)) return sign | Overflow(format);
  if (value == 0) return sign;
  const int exponent = std::max(std::ilogb(value), MinExponent(format));
  // The leading one, and a carry out of the mantissa, both add to the exponent field.
  const auto mantissa = static_cast<uint32_t>(
      std::nearbyint(std::ldexp(std::abs(value), format.mantissa_bits - exponent)));
  const uint32_t bits = ((exponent - MinExponent(format)) << format.mantissa_bits) + mantissa;
  return sign | std::min(bits, Overflow(format));
}

float DecodeFloat(uint32_t bits, FloatFormat format) {
  const float sign = (bits & SignBit(format)) != 0 ? -1.0F : 1.0F;
  bits &= SignBit(format) - 1;
  if (bits == Overflow(format) && format.has_infinity) {
    return sign * std::numeric_limits<float>::infinity();
  }
  if (bits >= Overflow(format)) return std::numeric_limits<float>::quiet_NaN();
  const int steps = std::max(static_cast<int>(bits >> format.mantissa_bits) - 1, 0);
  const auto mantissa = static_cast<float>(bits - (steps << format.mantissa_bits));
  return sign * std::ldexp(mantissa, MinExponent(format) + steps - format.mantissa_bits);
}

}  // namespace phi::inline v1::detail
