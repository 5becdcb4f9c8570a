#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <vector>

#include "phi/kernels/permute/move.h"

// Any permutation of a dense tensor is at most three passes over it, each in place.
//
// Cut the source into contiguous chunks that fit a buffer, and the result likewise. What a chunk of
// the source shares with a chunk of the result is a piece. For a matrix, the chunks are bands of m
// rows and of n columns, and a piece is m × n:
//
//   1. gather    each source chunk goes through the buffer, which makes its pieces contiguous
//   2. cycles    the pieces, now wide elements, go to their chunks of the result
//   3. scatter   each chunk of the result goes through the buffer, into its final order
//
// A pass that would move nothing is left out. Where a cut does not divide its axis, the few indices
// left over are peeled: they wait in scratch memory, the gather closes the gaps that they leave,
// and the scatter opens the gaps that they fill.

namespace phi::inline v1::cpu {

struct InPlaceLimits {
  int64_t scratch_bytes;
  int threads;
  int64_t cached_chunk_bytes;  // A chunk this large stays in a core's cache, with its buffer.
};

struct PHI_API ChunkSteps {
  // Whether chunks land on their neighbours, which must then have been read.
  bool Shifts() const;
  int64_t ScratchBytes() const { return lanes * LaneBytes(); }
  int64_t LaneBytes() const;

  Move starts;    // From where each chunk starts to where it will, in the order of their addresses.
  Move chunk;     // Its axes are in the source's order.
  int lanes = 1;  // How many chunks move at once. All threads work on a lone one.
};

struct PHI_API InPlaceSteps {
  // The passes run one after another, and so share theirs.
  int64_t PassScratchBytes() const;
  int64_t ScratchBytes() const;

  std::vector<Move> peeled;
  std::optional<ChunkSteps> gather;
  std::optional<Move> cycles;
  std::optional<ChunkSteps> scatter;
  int cycle_workers = 1;
};

// The cheapest steps within the limits, for a normalised move that is dense on both sides.
// Pure. Throws ResourceExhausted if there are none.
PHI_API InPlaceSteps ChooseInPlaceSteps(const Move& normal, const InPlaceLimits& limits);

PHI_API std::ostream& operator<<(std::ostream& os, const InPlaceSteps& steps);

}  // namespace phi::inline v1::cpu
