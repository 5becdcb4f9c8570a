#pragma once

#include "phi/core/allocator.h"

namespace phi::inline v1 {

// Host memory, aligned to a cache line.
PHI_API Allocator& DefaultCPUAllocator();

}  // namespace phi::inline v1
