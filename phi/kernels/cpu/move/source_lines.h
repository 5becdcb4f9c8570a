#pragma once

#include <array>
#include <vector>

#include "phi/kernels/cpu/move/tile_grid.h"

namespace phi::inline v1::cpu {

// What to prefetch for one shape of tile: an offset in each cache line, however the source is
// aligned. Successive tiles take the lists in turn.
inline constexpr int kPrefetchTurns = 4;
using SourceLines = std::array<std::vector<int64_t>, kPrefetchTurns>;

// `next` is the loop that leads from one tile to the next.
SourceLines ListSourceLines(const Move& tile, const TileGrid::Loop& next);

}  // namespace phi::inline v1::cpu
