#pragma once

#include <cstddef>
#include <memory>

#include "phi/core/export.h"

namespace phi::inline v1 {

// The source of a context's tensors and scratch memory. A host may supply its own.
class PHI_API Allocator {
 public:
  virtual ~Allocator() = default;

  // Memory that the pointer's deleter gives back. It is aligned for every dtype; 64 bytes is
  // faster. On failure, throw or return null. May be called from several threads at once.
  virtual std::shared_ptr<void> Allocate(size_t bytes) = 0;
};

}  // namespace phi::inline v1
