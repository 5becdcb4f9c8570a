#pragma once

#include <cstdint>
#include <vector>

#include "phi/kernels/cpu/move/tile.h"

namespace phi::inline v1::cpu {

inline constexpr int kBlockBytes = 16;

// A matrix transpose whose rows lie anywhere: element j of source row i becomes element i of
// destination row j. Rows are dense, and may each be made of several axes.
struct TransposeLoop {
  // One micro-tile: where its rows start, past their entries in the two tables.
  struct Step {
    Offsets at;
    int32_t src_row;
    int32_t dst_row;
  };

  std::vector<Step> steps;
  std::vector<int64_t> src_rows;
  std::vector<int64_t> dst_rows;
  // The micro-tiles from `last_dst_row` on start with this many rows that others write too.
  int32_t last_dst_row = 0;
  int32_t repeated_rows = 0;
  int64_t short_row_bytes = 0;  // The length of rows that do not fill a block.
};

// A micro-kernel, which transposes `load_bytes` of some source rows into `store_bytes` of some
// destination rows.
struct TransposeKernelInfo {
  // What it asks of one side's rows.
  enum class Fit {
    kLong,    // At least as long as its accesses.
    kShort,   // Shorter than its accesses, which are single blocks.
    kPacked,  // Exactly as long, and back to back, as the channels of RGB pixels are.
  };

  int load_bytes;
  int store_bytes;
  Fit src_fit;
  Fit dst_fit;
  void (*function)(const TransposeLoop&, const std::byte*, std::byte*, Slice);
};

// The micro-kernels of this machine for elements of `width` bytes; none for most widths.
std::span<const TransposeKernelInfo> TransposeKernelsFor(int64_t width);

}  // namespace phi::inline v1::cpu
