#include "phi/kernels/permute/move.h"

#include <algorithm>
#include <span>
#include <vector>

#include "phi/core/lru_cache.h"

namespace phi::inline v1 {
namespace {

ByteRange RangeOf(const Move& move, int64_t offset, int64_t MoveAxis::* stride) {
  ByteRange range{offset, offset + move.width};
  for (const MoveAxis& axis : move.axes) {
    const int64_t reach = axis.*stride * (axis.extent - 1);
    range.begin += std::min<int64_t>(reach, 0);
    range.end += std::max<int64_t>(reach, 0);
  }
  return range;
}

// Lists the targets of axes that interleave, which no rule on strides alone can judge.
bool TargetsCollide(std::span<const MoveAxis> axes, int64_t width, int64_t span) {
  int64_t bytes = width;
  for (const MoveAxis& axis : axes) bytes *= axis.extent;
  if (bytes > span) return true;
  std::vector<int64_t> targets{0};
  for (const MoveAxis& axis : axes) {
    const size_t count = targets.size();
    for (size_t i = 0; i < count * (axis.extent - 1); ++i) {
      targets.push_back(targets[i] + axis.dst_stride);
    }
  }
  std::ranges::sort(targets);
  const auto too_close = [width](int64_t a, int64_t b) { return b - a < width; };
  return std::ranges::adjacent_find(targets, too_close) != targets.end();
}

}  // namespace

int64_t Move::elements() const {
  int64_t count = 1;
  for (const MoveAxis& axis : axes) count *= axis.extent;
  return count;
}

ByteRange Move::SourceRange() const { return RangeOf(*this, src_offset, &MoveAxis::src_stride); }

ByteRange Move::DestinationRange() const {
  return RangeOf(*this, dst_offset, &MoveAxis::dst_stride);
}

size_t Move::Hash() const {
  size_t hash = HashCombine(width, src_offset + 31 * static_cast<size_t>(dst_offset));
  for (const MoveAxis& axis : axes) {
    const size_t strides = axis.src_stride + 8191 * static_cast<size_t>(axis.dst_stride);
    hash = HashCombine(hash, axis.extent + 524287 * strides);
  }
  return hash;
}

void Move::Reverse(MoveAxis* axis) {
  src_offset += axis->src_stride * (axis->extent - 1);
  dst_offset += axis->dst_stride * (axis->extent - 1);
  *axis = {axis->extent, -axis->src_stride, -axis->dst_stride};
}

std::ostream& operator<<(std::ostream& os, const MoveAxis& axis) {
  return os << axis.extent << ":(" << axis.src_stride << "->" << axis.dst_stride << ')';
}

std::ostream& operator<<(std::ostream& os, const Move& move) {
  return os << move.width << "-byte elements, extent:(source->destination stride) " << move.axes;
}

Move TransposeMove(const DenseTensor& x, const Permutation& perm, const DenseTensor& out) {
  Move move;
  if (x.numel() == 0) {
    move.width = 0;
    return move;
  }
  move.width = SizeOf(x.dtype());
  for (int axis = 0; axis < perm.size(); ++axis) {
    if (out.dims()[axis] == 1) continue;  // Its strides may be anything.
    move.axes.push_back(
        {out.dims()[axis], x.strides()[perm[axis]] * move.width, out.strides()[axis] * move.width});
  }
  return move;
}

Move CopyMove(const DenseTensor& x, const DenseTensor& out) {
  Permutation identity;
  for (int axis = 0; axis < x.dims().size(); ++axis) identity.push_back(axis);
  return TransposeMove(x, identity, out);
}

Move MergeAxes(const Move& move) {
  Move merged;
  if (move.bytes() == 0) {
    merged.width = 0;
    return merged;
  }
  merged.width = move.width;
  merged.src_offset = move.src_offset;
  merged.dst_offset = move.dst_offset;

  AxisVector<MoveAxis> sorted;
  for (MoveAxis axis : move.axes) {
    if (axis.extent == 1) continue;
    if (axis.dst_stride < 0) merged.Reverse(&axis);
    sorted.push_back(axis);
  }
  std::ranges::sort(sorted, std::greater(), &MoveAxis::dst_stride);

  for (const MoveAxis& axis : sorted) {
    MoveAxis* outer = merged.axes.empty() ? nullptr : &merged.axes.back();
    if (outer != nullptr && outer->src_stride == axis.src_stride * axis.extent &&
        outer->dst_stride == axis.dst_stride * axis.extent) {
      *outer = {outer->extent * axis.extent, axis.src_stride, axis.dst_stride};
    } else {
      merged.axes.push_back(axis);
    }
  }
  return merged;
}

Move Normalize(const Move& move) {
  Move normal = MergeAxes(move);
  if (!normal.axes.empty() && normal.axes.back().src_stride == normal.width &&
      normal.axes.back().dst_stride == normal.width) {
    normal.width *= normal.axes.back().extent;
    normal.axes.pop_back();
  }
  return normal;
}

void CheckDistinctTargets(const Move& move) {
  // An axis that steps past all of the axes inside it cannot cause a collision.
  int64_t span = move.width;
  int outermost_suspect = move.axes.size();
  int64_t suspect_span = 0;
  for (int index = move.axes.size() - 1; index >= 0; --index) {
    const MoveAxis& axis = move.axes[index];
    const bool interleaves = axis.dst_stride < span;
    span += axis.dst_stride * (axis.extent - 1);
    if (interleaves) {
      outermost_suspect = index;
      suspect_span = span;
    }
  }
  const std::span suspects(move.axes.begin() + outermost_suspect, move.axes.end());
  PADDLE_ENFORCE(suspects.empty() || !TargetsCollide(suspects, move.width, suspect_span),
                 errors::InvalidArgument("out overlaps itself: some of its elements share memory"));
}

bool SpansOverlap(const Move& move, const void* src, const void* dst) {
  return Overlap(move.SourceRange(), src, move.DestinationRange(), dst);
}

BufferedMove ThroughBuffer(const Move& move) {
  BufferedMove halves{move, move};
  halves.into_buffer.dst_offset = 0;
  halves.out_of_buffer.src_offset = 0;
  int64_t stride = move.width;
  for (int index = move.axes.size() - 1; index >= 0; --index) {
    halves.into_buffer.axes[index].dst_stride = stride;
    halves.out_of_buffer.axes[index].src_stride = stride;
    stride *= move.axes[index].extent;
  }
  return halves;
}

}  // namespace phi::inline v1
