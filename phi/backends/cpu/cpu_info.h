#pragma once

#include <cstdint>
#include <string_view>

#include "phi/core/export.h"

namespace phi::inline v1::cpu {

inline constexpr int64_t kCacheLine = 64;

// How far an address lies into its cache line.
inline int64_t PastLine(const void* address) {
  return static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) % kCacheLine);
}

// Bytes of data cache: the first two for one core, the last for all that share it.
struct CacheSizes {
  int64_t l1;
  int64_t l2;
  int64_t l3;
};

PHI_API const CacheSizes& Caches();

// The cap that PHI_MAX_ISA sets. An unknown value throws.
enum class IsaCap { kSse4, kAvx2, kNone };
PHI_API IsaCap MaxIsa();

// Applies the cap to Highway's dispatch. Call it before HWY_DYNAMIC_DISPATCH or _POINTER.
PHI_API void ApplyIsaCap();

}  // namespace phi::inline v1::cpu
