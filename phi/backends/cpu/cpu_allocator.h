#pragma once

#include "phi/core/allocator.h"

namespace phi::inline v1 {

// Host memory, aligned to a cache line. Page faults cost more than the move that fills a new
// tensor, so large blocks use huge pages, and up to 512 MiB of freed ones are kept for reuse. A
// block goes back to the system once it has lain unused for two seconds and another is allocated
// or freed; the largest can be reclaimed by the system at any time.
PHI_API Allocator& DefaultCPUAllocator();

// Gives every kept block back now.
PHI_API void ReleaseCachedMemory();

}  // namespace phi::inline v1
