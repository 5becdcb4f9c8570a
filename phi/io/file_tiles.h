#pragma once

#include <cstdint>

#include "phi/api/items.h"
#include "phi/core/function_ref.h"
#include "phi/kernels/permute/move.h"

namespace phi::inline v1 {

// The part of a tile that is in one file, and its dense image in a buffer, in the file's order.
class PHI_API TileRuns {
 public:
  TileRuns() = default;
  // `file` describes the whole array, and `first` is the tile's index on each axis.
  TileRuns(const Items& file, const DDim& first, const DDim& extents);

  int64_t bytes() const { return bytes_; }
  int64_t run_bytes() const { return runs_.width; }
  Items InBuffer(void* buffer) const;

  // Calls visit(offset in the file's data, offset in the buffer, bytes) for each run in one of
  // `parts` even parts of the buffer.
  void ForEachRun(int64_t part, int64_t parts,
                  FunctionRef<void(int64_t, int64_t, int64_t)> visit) const;

 private:
  Items image_;
  Move runs_;  // From the file to the buffer.
  int64_t bytes_ = 0;
};

// Cuts a copy between two dense files of the same shape into boxes that fit a buffer. A box takes
// the inner axes of both files, so that its runs are long in both. They come in the order of `out`.
class PHI_API FileTiles {
 public:
  // The arrays are not empty, and an item fits the buffer.
  FileTiles(const Items& in, const Items& out, int64_t buffer_bytes);

  int64_t size() const { return size_; }
  // No tile is larger than the first. Those outside 0 to size() are empty.
  TileRuns In(int64_t tile) const { return Runs(in_, tile); }
  TileRuns Out(int64_t tile) const { return Runs(out_, tile); }

 private:
  TileRuns Runs(const Items& file, int64_t tile) const;

  Items in_;
  Items out_;
  DDim extents_;
  int64_t size_ = 1;
};

}  // namespace phi::inline v1
