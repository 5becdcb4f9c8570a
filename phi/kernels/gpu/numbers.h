#pragma once

// Between a dtype's bits and the float or double that kernels compute in. Of the dtypes that have
// the width of `Bits`, `type` names one.

#include <cmath>
#include <type_traits>

#include "phi/backends/gpu/device.h"
#include "phi/kernels/gpu/number_type.h"

namespace phi::inline v1::gpu {

template <typename Work, typename Bits>
PHI_DEVICE Work Decode(NumberType type, Bits bits) {
  if constexpr (sizeof(Bits) == 1) {
    return static_cast<Work>(type == NumberType::kInt8 ? int{static_cast<int8_t>(bits)}
                                                       : int{bits});
  } else if constexpr (sizeof(Bits) == 2) {
    return type == NumberType::kFloat16 ? static_cast<float>(BitCast<PHI_HALF>(bits))
                                        : BitCast<float>(uint32_t{bits} << 16);
  } else if constexpr (sizeof(Bits) == 4) {
    return type == NumberType::kInt32 ? static_cast<Work>(static_cast<int32_t>(bits))
                                      : static_cast<Work>(BitCast<float>(bits));
  } else {
    return static_cast<Work>(BitCast<double>(bits));
  }
}

// To nearest even, saturating, with 0 for NaN.
template <typename Work>
PHI_DEVICE int32_t RoundToInteger(Work value, Work lowest, Work highest) {
  if (std::isnan(value)) return 0;
  return static_cast<int32_t>(std::rint(value < lowest    ? lowest
                                        : value > highest ? highest
                                                          : value));
}

// An inexact double goes to whichever neighbour is odd, so that rounding the float to 16 bits gives
// what rounding the double would.
template <typename Work>
PHI_DEVICE float RoundToOdd(Work value) {
  const auto nearest = static_cast<float>(value);
  if constexpr (std::is_same_v<Work, float>) {
    return nearest;
  } else {
    const double size = std::fabs(static_cast<double>(nearest));
    const uint32_t too_large = size > std::fabs(value) ? 1 : 0;
    const uint32_t too_small = size < std::fabs(value) ? 1 : 0;
    return BitCast<float>((BitCast<uint32_t>(nearest) - too_large) | too_large | too_small);
  }
}

PHI_DEVICE uint16_t RoundToBfloat16(float value) {
  const auto bits = BitCast<uint32_t>(value);
  const uint32_t rounded = std::isnan(value) ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1);
  return static_cast<uint16_t>(rounded >> 16);
}

// int32 and float64 are only ever encoded from doubles.
template <typename Bits, typename Work>
PHI_DEVICE Bits Encode(NumberType type, Work value) {
  if constexpr (sizeof(Bits) == 1) {
    const Work lowest = type == NumberType::kInt8 ? -128 : 0;
    return static_cast<Bits>(RoundToInteger<Work>(value, lowest, lowest + 255));
  } else if constexpr (sizeof(Bits) == 2) {
    const float narrow = RoundToOdd(value);
    return type == NumberType::kFloat16 ? BitCast<Bits>(static_cast<PHI_HALF>(narrow))
                                        : RoundToBfloat16(narrow);
  } else if constexpr (std::is_same_v<Work, float> || sizeof(Bits) == 8) {
    return BitCast<Bits>(value);
  } else {
    return type == NumberType::kInt32
               ? static_cast<Bits>(RoundToInteger<Work>(value, INT32_MIN, INT32_MAX))
               : BitCast<Bits>(static_cast<float>(value));
  }
}

}  // namespace phi::inline v1::gpu
