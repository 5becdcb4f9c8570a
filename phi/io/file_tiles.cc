#include "phi/io/file_tiles.h"

#include <algorithm>

#include "phi/core/integer_math.h"
#include "phi/infermeta/transpose.h"

namespace phi::inline v1 {
namespace {

// Longer reads gain nothing, and a smaller tile stays in the cache.
constexpr int64_t kLongRead = 1 << 20;
// A write costs more than a read, and a file takes only one at a time.
constexpr int64_t kWriteToRead = 8;

Permutation InnermostFirst(const Items& file) {
  Permutation axes;
  for (int axis = 0; axis < file.dims.size(); ++axis) axes.push_back(axis);
  std::ranges::sort(axes, {}, [&](int axis) { return file.strides[axis]; });
  return axes;
}

// The smallest box with reads of `read_bytes`, and writes to match.
DDim BoxFor(const Items& in, const Items& out, int64_t read_bytes) {
  DDim box;
  for (int axis = 0; axis < in.dims.size(); ++axis) {
    const int64_t wanted = std::max(CeilDiv(read_bytes, in.strides[axis]),
                                    CeilDiv(read_bytes * kWriteToRead, out.strides[axis]));
    box.push_back(std::clamp<int64_t>(wanted, 1, in.dims[axis]));
  }
  return box;
}

}  // namespace

TileRuns::TileRuns(const Items& file, const DDim& first, const DDim& extents) : image_(file) {
  image_.dims = extents;
  bytes_ = runs_.width = file.item_size;
  for (const int axis : InnermostFirst(file)) {
    image_.strides[axis] = bytes_;
    runs_.axes.push_back({extents[axis], file.strides[axis], bytes_});
    runs_.src_offset += first[axis] * file.strides[axis];
    bytes_ *= extents[axis];
  }
  runs_ = Normalize(runs_);
}

Items TileRuns::InBuffer(void* buffer) const {
  Items items = image_;
  items.data = buffer;
  return items;
}

void TileRuns::ForEachRun(int64_t part, int64_t parts,
                          FunctionRef<void(int64_t, int64_t, int64_t)> visit) const {
  const int64_t share = CeilDiv(bytes_, parts);
  const int64_t end = std::min(bytes_, (part + 1) * share);
  for (int64_t at = part * share; at < end;) {
    const int64_t into_run = at % runs_.width;
    int64_t in_file = runs_.src_offset + into_run;
    for (const MoveAxis& axis : runs_.axes) {
      in_file += at / axis.dst_stride % axis.extent * axis.src_stride;
    }
    const int64_t bytes = std::min(runs_.width - into_run, end - at);
    visit(in_file, at, bytes);
    at += bytes;
  }
}

FileTiles::FileTiles(const Items& in, const Items& out, int64_t buffer_bytes) : in_(in), out_(out) {
  int64_t read_bytes = 0;
  for (int64_t step = kLongRead; step > 0 && read_bytes < kLongRead; step /= 2) {
    if (product(BoxFor(in, out, read_bytes + step)) * in.item_size <= buffer_bytes) {
      read_bytes += step;
    }
  }
  extents_ = BoxFor(in, out, read_bytes);
  for (int axis = 0; axis < extents_.size(); ++axis) {
    const int64_t tiles = CeilDiv(in.dims[axis], extents_[axis]);
    extents_[axis] = CeilDiv(in.dims[axis], tiles);  // So that the last tile is no sliver.
    size_ *= tiles;
  }
}

TileRuns FileTiles::Runs(const Items& file, int64_t tile) const {
  if (tile < 0 || tile >= size_) return {};
  DDim first = extents_;
  DDim extents = extents_;
  for (const int axis : InnermostFirst(out_)) {
    const int64_t tiles = CeilDiv(file.dims[axis], extents_[axis]);
    first[axis] = tile % tiles * extents_[axis];
    extents[axis] = std::min(extents_[axis], file.dims[axis] - first[axis]);
    tile /= tiles;
  }
  return {file, first, extents};
}

}  // namespace phi::inline v1
