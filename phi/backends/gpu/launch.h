#pragma once

#include <cstdint>

#include "phi/backends/gpu/runtime.h"

namespace phi::inline v1::gpu {

// Every kernel runs on a row of blocks of this size, and takes one argument.
inline constexpr uint32_t kBlockThreads = 256;

struct Launch {
  uint32_t blocks;
  uint32_t shared_bytes;
  hipStream_t stream;
};

}  // namespace phi::inline v1::gpu
