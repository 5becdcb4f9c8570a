#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>

#include "phi/core/dense_tensor.h"
#include "phi/infermeta/transpose.h"

namespace phi::inline v1 {

// Strides count bytes.
struct MoveAxis {
  int64_t extent;
  int64_t src_stride;
  int64_t dst_stride;

  friend bool operator==(const MoveAxis& a, const MoveAxis& b) = default;
};

// A strided copy, on no particular device: for each index, `width` bytes go from
// src + src_offset + Σ index·src_stride to dst + dst_offset + Σ index·dst_stride.
// Every operation that only rearranges bytes lowers to this.
struct PHI_API Move {
  AxisVector<MoveAxis> axes;
  int64_t width = 1;
  int64_t src_offset = 0;
  int64_t dst_offset = 0;

  int64_t elements() const;
  int64_t bytes() const { return elements() * width; }
  // The bytes that the elements lie in.
  ByteRange SourceRange() const;
  ByteRange DestinationRange() const;
  size_t Hash() const;
  // Walks `axis` from its other end. The same bytes go to the same places.
  void Reverse(MoveAxis* axis);

  friend bool operator==(const Move& a, const Move& b) = default;
};

PHI_API std::ostream& operator<<(std::ostream& os, const MoveAxis& axis);
PHI_API std::ostream& operator<<(std::ostream& os, const Move& move);

// The move that fills `out` with `x` transposed, and the one that copies between equal shapes.
PHI_API Move TransposeMove(const DenseTensor& x, const Permutation& perm, const DenseTensor& out);
PHI_API Move CopyMove(const DenseTensor& x, const DenseTensor& out);

// The same move in its simplest form: no axis of extent 1, destination strides positive and
// falling, and neighbours that step as one merged. An empty move has no axes and width 0.
PHI_API Move MergeAxes(const Move& move);

// MergeAxes, with an inner run that is dense on both sides folded into `width`.
// A plain copy therefore has no axes.
PHI_API Move Normalize(const Move& move);

// Throws if two elements of a normalised move land on the same byte.
PHI_API void CheckDistinctTargets(const Move& move);

// Whether the span of bytes that is read meets the span that is written.
PHI_API bool SpansOverlap(const Move& move, const void* src, const void* dst);

// A move as two, through a dense buffer of move.bytes(): the way to run one that overlaps.
struct BufferedMove {
  Move into_buffer;
  Move out_of_buffer;
};
PHI_API BufferedMove ThroughBuffer(const Move& move);

}  // namespace phi::inline v1
