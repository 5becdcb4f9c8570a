#pragma once

#include "phi/kernels/cpu/move/tile.h"

namespace phi::inline v1::cpu {

// A move as equal pieces, each of which runs at the whole move's speed under any recipe. They cover
// it; so the last may overlap the one before.
struct Pieces {
  Move shape;
  std::vector<Offsets> starts;
};

// Cuts a normalised move into pieces of about `least_bytes` or more. There may be only one.
PHI_API Pieces CutIntoPieces(const Move& normal, int64_t least_bytes);

}  // namespace phi::inline v1::cpu
