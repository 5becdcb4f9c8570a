#pragma once

#include "phi/core/allocator.h"

namespace phi::inline v1 {

// Host memory, aligned to a cache line. Page faults cost more than the move that fills a new
// tensor, so large blocks use huge pages, and up to 512 MiB of freed ones are kept for reuse. A
// block goes back to the system once it has lain unused for two seconds.
PHI_API Allocator& DefaultCPUAllocator();

// Gives every kept block back now.
PHI_API void ReleaseCachedMemory();

// Makes page faults fewer in new memory from another allocator, which is about to be filled.
PHI_API void AskForHugePages(void* memory, size_t bytes);

}  // namespace phi::inline v1
