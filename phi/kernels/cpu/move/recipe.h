#pragma once

#include <cstdint>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/kernels/cpu/move/tile.h"
#include "phi/kernels/cpu/move/tiling.h"

namespace phi::inline v1::cpu {

// What the first recipe depends on, beside the move. Any plan is right in any setting.
struct Setting {
  CacheSizes caches;
  // Where the first element lies in its cache line.
  int64_t src_past_line = 0;
  bool dst_aligned = true;
};

// The choices that make a plan. Each recipe gives the same bytes, at a different speed.
struct Recipe {
  bool streams = false;
  bool stages = false;  // Whether tiles stream from a stage, as any under a line wide must.
  TileGoal goal;
  int64_t runs_per_sweep = 0;  // See TileGrid for these two.
  int64_t src_past_line = 0;
  TileHints hints;
  int64_t threads = 0;  // 0 leaves it to the plan.

  friend bool operator==(const Recipe& a, const Recipe& b) = default;
};

// What tiles are sized by: the first-level cache. Where that is small and the second is not, tiles
// that spill a little cost less than more tiles do.
inline int64_t TileRoom(const CacheSizes& caches) {
  return std::max(caches.l1, std::min<int64_t>(caches.l2 / 8, 48 << 10));
}

// The recipes that are likely to be fastest for a normalised move: of all, and of each kind.
PHI_API Recipe LikelyRecipe(const Move& normal, const Setting& setting);
Recipe DirectRecipe(const Move& normal, const Setting& setting);
Recipe StreamingRecipe(const Move& normal, const Setting& setting);

// Only whole lines stream, so the destination must have long dense runs.
bool CanStream(const Move& normal);

}  // namespace phi::inline v1::cpu
