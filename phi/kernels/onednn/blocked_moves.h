#pragma once

#include <oneapi/dnnl/dnnl.hpp>
#include <vector>

#include "phi/kernels/permute/move.h"

namespace phi::inline v1::onednn {

enum class Direction { kToPlain, kFromPlain };

// The moves between memory laid out as `desc`, plain or blocked, and a tensor of the same dims
// with `plain_strides`. A partial block is a move of its own, so padding is never touched.
PHI_API std::vector<Move> BlockedMoves(const dnnl::memory::desc& desc, const DDim& plain_strides,
                                       Direction direction);

}  // namespace phi::inline v1::onednn
