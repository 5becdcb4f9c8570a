#include "phi/kernels/cpu/move/recipe.h"

namespace phi::inline v1::cpu {
namespace {

// Long runs in the destination matter most, since stores stall and threads fight over lines.
TileGoal DirectGoal(const Move& move, const CacheSizes& caches) {
  const int64_t small = TileRoom(caches) / 3;
  const int64_t large = 4 * small;
  if (!move.axes.empty() && move.width < kCacheLine && move.bytes() >= 4 * TileRoom(caches)) {
    const MoveAxis& down = move.axes.back();
    const int64_t rows = std::min(kCacheLine / move.width, down.extent);
    // Long runs in the source spread crowded rows over more sets.
    if (RowsPerCacheSet(down.src_stride, rows) >= kCrowdedSet) {
      return {large, 4 * kCacheLine, 8 * kCacheLine, large};
    }
    // They also share fewer lines with the next tile, where rows start within one.
    const bool unaligned = down.src_stride % kCacheLine != 0 && down.src_stride > 4 * kCacheLine;
    if (unaligned && move.bytes() >= 10 * large)
      return {large, 2 * kCacheLine, 64 * kCacheLine, large};
  }
  // Row copies need no blocking, and one tile is quicker than several.
  if (move.width >= kCacheLine && move.bytes() <= large)
    return {2 * large, large, large, 2 * large};
  // An element of several lines is a long enough run in the source.
  return {small, kCacheLine, 64 * kCacheLine, move.width >= 4 * kCacheLine ? small / 4 : small};
}

// Two stages and a tile's source must share the first-level cache.
TileGoal StreamingGoal(const Move& move, const Setting& setting, bool stages) {
  const int64_t room = TileRoom(setting.caches);
  if (move.axes.empty()) return {room / 6, kCacheLine, kCacheLine, room / 12};
  // Elements of a few lines stream to any place at full speed, so the source is read in order.
  if (!stages && move.width <= 8 * kCacheLine) {
    return {room / 12, room / 12, 4 * kCacheLine, room / 12};
  }
  const MoveAxis& across = move.axes[SourceOrder(move)[0]];
  const MoveAxis& down = move.axes.back();
  // Many long source rows can be read at once, if they do not crowd the caches' sets.
  if (move.width < kCacheLine && down.src_stride % 4096 != 0 &&
      down.extent * move.width >= 4 * kCacheLine && across.extent * move.width >= 16 * kCacheLine) {
    return {room / 3, kCacheLine, 8 * kCacheLine, room / 12};
  }
  // Runs that start within a line are longer: each costs a visit to its slot, or another line.
  if (!setting.dst_aligned || across.dst_stride % kCacheLine != 0) {
    return {room / 3, 2 * kCacheLine, 4 * kCacheLine, room / 12};
  }
  return {room / 6, 8 * kCacheLine, 2 * kCacheLine, room / 12};
}

}  // namespace

bool CanStream(const Move& normal) { return DestinationRun(normal).bytes >= 4 * kCacheLine; }

Recipe DirectRecipe(const Move& normal, const Setting& setting) {
  Recipe recipe;
  recipe.goal = DirectGoal(normal, setting.caches);
  recipe.src_past_line = setting.src_past_line;
  return recipe;
}

Recipe StreamingRecipe(const Move& normal, const Setting& setting) {
  Recipe recipe;
  recipe.streams = true;
  recipe.src_past_line = setting.src_past_line;
  // A stage joins short elements into runs, which saves a visit to a slot for each.
  const bool is_whole_lines =
      normal.width % kCacheLine == 0 && (setting.dst_aligned || normal.width > kCacheLine);
  recipe.stages = normal.width < 4 * kCacheLine && !is_whole_lines;
  recipe.goal = StreamingGoal(normal, setting, recipe.stages);
  recipe.runs_per_sweep = std::min<int64_t>(setting.caches.l2 / 4, 256 << 10) / kCacheLine;
  return recipe;
}

Recipe LikelyRecipe(const Move& normal, const Setting& setting) {
  // Both tensors share the last level with other work, and a server's is too large to count on.
  // Out of the cache, direct row copies stay fair while direct transposes stall.
  const int64_t usable = std::min<int64_t>(setting.caches.l3, 64 << 20);
  const int64_t most_cached = normal.width >= kCacheLine ? usable / 2 : usable / 4 - 1;
  return normal.bytes() > most_cached && CanStream(normal) ? StreamingRecipe(normal, setting)
                                                           : DirectRecipe(normal, setting);
}

}  // namespace phi::inline v1::cpu
