#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "phi/kernels/permute/move.h"

namespace phi::inline v1::cpu {

// A position in the source and the matching one in the destination, in bytes.
struct Offsets {
  int64_t src = 0;
  int64_t dst = 0;
};

// The position of every index of `axes`, the last axis fastest.
std::vector<Offsets> ListOffsets(std::span<const MoveAxis> axes, Offsets first = {});

// One of 2^shift even parts of a list of work. The default is all of it.
struct Slice {
  template <typename T>
  std::span<const T> Of(const std::vector<T>& list) const {
    return {list.data() + (list.size() * index >> shift),
            list.data() + (list.size() * (index + 1) >> shift)};
  }

  uint32_t index = 0;
  uint32_t shift = 0;
};

// A move of a few KiB, compiled to offset tables and one vector loop. It reads nothing outside the
// span of its source, and writes only its own elements.
class Tile {
 public:
  virtual ~Tile() = default;
  virtual void Run(const std::byte* src, std::byte* dst, Slice slice) const = 0;
  virtual std::string Describe() const = 0;
};

// A way to run a tile, with a rough count of its cycles when all is in the first-level cache.
struct TileChoice {
  std::unique_ptr<const Tile> tile;
  double cycles;
};

// Each takes a normalised move, and replaces `best` if it can run the move in fewer cycles.
void OfferRowTile(const Move& move, TileChoice* best);
void OfferTransposeTile(const Move& move, TileChoice* best);
void OfferShuffleTile(const Move& move, TileChoice* best);
void OfferTwoPassTile(const Move& move, TileChoice* best);

// The cheapest way to run any move: of all, and of those that need no buffer.
TileChoice CompileTile(const Move& move);
TileChoice CompileOnePass(const Move& move);

// The vector instructions that tiles are compiled for now, as one of Highway's target bits.
int64_t CurrentTarget();

}  // namespace phi::inline v1::cpu
