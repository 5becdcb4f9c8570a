#pragma once

#include <bit>
#include <cstdint>

#include "phi/backends/gpu/runtime.h"

namespace phi::inline v1::gpu {

// GPUs have no integer division. These multiply by a rounded-up reciprocal, and shift.

// Exact for dividends below 2^31.
struct Divisor {
  static Divisor By(uint32_t value) {
    const uint32_t shift = std::bit_width(value - 1);
    const uint64_t excess = (uint64_t{1} << shift) - value;
    return {value, static_cast<uint32_t>((excess << 32) / value + 1), shift};
  }

  PHI_HOST_DEVICE uint32_t Divide(uint32_t n) const {
    return (static_cast<uint32_t>(uint64_t{n} * multiplier >> 32) + n) >> shift;
  }

  uint32_t value;
  uint32_t multiplier;
  uint32_t shift;
};

// Exact for dividends below 2^15, and cheaper: the product fits one register.
struct SmallDivisor {
  static SmallDivisor By(uint32_t value) {
    const uint32_t shift = 15 + std::bit_width(value - 1);
    return {((uint32_t{1} << shift) + value - 1) / value, shift};
  }

  PHI_HOST_DEVICE uint32_t Divide(uint32_t n) const { return n * multiplier >> shift; }

  uint32_t multiplier;
  uint32_t shift;
};

}  // namespace phi::inline v1::gpu
