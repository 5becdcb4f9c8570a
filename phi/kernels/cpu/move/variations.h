#pragma once

#include <span>

#include "phi/kernels/cpu/move/recipe.h"

namespace phi::inline v1::cpu {

// What is known of a move while its plans compete.
struct Contest {
  Move normal;
  Setting setting;
  Loops tried = 0;
  double bytes_per_ns = 0;  // Of each thread, with the fastest recipe so far.
};

// Whether both of a move's tensors might stay in the caches from call to call.
inline bool MayBeCached(const Move& move, const CacheSizes& caches) {
  return move.bytes() <= caches.l3 * 5 / 8;
}

// Changes one choice in the fastest recipe so far, or none where that could not pay.
using Variation = void (*)(const Contest& contest, Recipe* recipe);

// Those that gain most come first.
PHI_API std::span<const Variation> Variations(const Contest& contest);

}  // namespace phi::inline v1::cpu
