#pragma once

#include "phi/kernels/conv/conv_plan.h"
#include "phi/kernels/onednn/conv/winograd_tile.h"

namespace phi::inline v1::onednn {

// One group, and a 3×3, 1×3×3 or 3×3×3 kernel with no stride or dilation.
bool WinogradApplies(const ConvProblem& problem);

// The tile with this `side`, and the depth that suits the problem.
TileShape WinogradTileFor(const ConvProblem& problem, int side);
int64_t CountWinogradTiles(const ConvProblem& problem, TileShape shape);

// For a float32, channels-last problem.
ConvAlgorithm::Prepare PrepareWinograd(TileShape shape);

}  // namespace phi::inline v1::onednn
