#pragma once

#include "phi/kernels/permute/move.h"

namespace phi::inline v1::cpu {

// Whether plain loops finish a move sooner than a plan could be made for it.
bool IsQuickerThanPlanning(const Move& move);

// Copies element by element. Throws, before it writes, if the destination overlaps itself.
void RunPlainLoops(const Move& move, const void* src, void* dst);

}  // namespace phi::inline v1::cpu
