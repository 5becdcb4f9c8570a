#pragma once

#include "phi/kernels/permute/move.h"

namespace phi::inline v1 {

// Notes the move, and tells whether this thread has not met it lately. A move that comes only once
// may not repay a plan; a wrong "no" costs one.
PHI_API bool IsFirstSight(const Move& move);

}  // namespace phi::inline v1
