#pragma once

#include <cstdint>

namespace phi::inline v1 {

// Offsets from a buffer's pointer.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;
};

inline bool Overlap(ByteRange a, const void* a_base, ByteRange b, const void* b_base) {
  const auto distance = static_cast<int64_t>(reinterpret_cast<uintptr_t>(b_base) -
                                             reinterpret_cast<uintptr_t>(a_base));
  return a.begin - b.end < distance && distance < a.end - b.begin;
}

}  // namespace phi::inline v1
