#pragma once

#include <mutex>

#include "phi/core/export.h"

namespace phi::inline v1 {

// A mutex that fork() waits for, so that a child never inherits it locked or its data half
// written. Hold it briefly, and never create or lock another one meanwhile.
class PHI_API ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
  ~ForkSafeMutex();
};

}  // namespace phi::inline v1
