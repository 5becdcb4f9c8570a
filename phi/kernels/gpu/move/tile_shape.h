#pragma once

#include <cstdint>
#include <vector>

#include "phi/backends/gpu/gpu_context.h"
#include "phi/kernels/gpu/move/unit_move.h"

namespace phi::inline v1::gpu {

using AxisList = AxisVector<int>;

// A tile as one side sees it: `count` runs of `bytes` consecutive bytes. A source's runs may have
// small gaps, which are read too, and axes that step backwards or not at all.
struct Runs {
  AxisList inside;  // The axes within a run, innermost first.
  AxisList across;  // The tile's other axes.
  int64_t count = 1;
  int64_t bytes = 0;
  int64_t lowest = 0;  // A run's first byte, from its first unit.
  int64_t chunks = 0;  // Enough to cover any one run.
};

struct TileShape {
  TileShape(const UnitMove& move, const Tile& extents);

  Tile tile;
  Runs src;
  Runs dst;
};

// Costs are relative: moving each byte once, in whole cache lines, with no other work, is 2.
struct RankedTile {
  Tile tile;
  double cost;
};

// The best `count` tiles that a block can hold, cheapest first. There is always one.
std::vector<RankedTile> RankTiles(const UnitMove& move, const GPUInfo& device, int count);

double CostOfCopy(const UnitMove& move);

}  // namespace phi::inline v1::gpu
