#pragma once

#include <cstdint>
#include <vector>

#include "phi/kernels/cpu/move/tile.h"

namespace phi::inline v1::cpu {

// A pattern of destination vectors, each picked lane by lane out of a few windows of the source,
// and the places where the pattern repeats.
struct ShuffleLoop {
  // For each lane: its position in a window, and which window that is.
  struct alignas(64) Lanes {
    uint8_t position[64];
    uint8_t window[64];
  };

  std::vector<Offsets> steps;
  std::vector<Lanes> lanes;  // One for each vector.
  // For each vector: its offset in the destination, then `windows` offsets in the source.
  std::vector<int64_t> offsets;
  int windows = 0;
};

struct ShuffleKernelInfo {
  using Function = void (*)(const ShuffleLoop&, const std::byte*, std::byte*, Slice);
  static constexpr int kUnrolledWindows = 4;

  int lane_bytes;
  int vector_bytes;
  int window_bytes;
  Function any_windows;
  Function unrolled[kUnrolledWindows];  // For 1, 2, ... windows.
};

// The kernels of this machine, the most capable first.
std::span<const ShuffleKernelInfo> ShuffleKernels();

}  // namespace phi::inline v1::cpu
