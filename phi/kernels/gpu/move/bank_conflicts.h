#pragma once

#include "phi/kernels/gpu/move/arguments.h"

namespace phi::inline v1::gpu {

// Sets the swizzle under which a sample of the tile's shared-memory instructions conflicts least.
// Lanes gather `word` bytes for each `dst_unit` bytes that they store. Returns a score, which is 0
// where no instruction has a conflict; or `best`, where no swizzle scores below that.
int ChooseSwizzle(int word, int dst_unit, int best, TileArguments* args);

}  // namespace phi::inline v1::gpu
