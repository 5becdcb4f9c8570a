#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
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

// One bit for each vector loop: a transposing kernel by its index, and then the others.
using Loops = uint64_t;
inline constexpr Loops kRowLoop = Loops{1} << 56;
inline constexpr Loops kTwoPassLoop = Loops{1} << 57;
inline constexpr Loops kFirstShuffleLoop = Loops{1} << 58;

// The order of a matrix's micro-tiles. Along a diagonal, neighbours share no cache set.
enum class Order { kAlongSource, kAlongDestination, kDiagonal };

// Overrules the cost model.
struct TileHints {
  Loops barred = 0;  // Rows are still copied where nothing else is left.
  std::optional<Order> order;

  friend bool operator==(const TileHints& a, const TileHints& b) = default;
};

// A way to run a tile, with a rough count of its cycles when all is in the first-level cache.
struct TileChoice {
  std::unique_ptr<const Tile> tile;
  double cycles;
  Loops loop;
};

// Each takes a normalised move, and replaces `best` if it can run the move in fewer cycles.
void OfferRowTile(const Move& move, TileChoice* best);
void OfferTransposeTile(const Move& move, const TileHints& hints, TileChoice* best);
void OfferShuffleTile(const Move& move, Loops barred, TileChoice* best);
void OfferTwoPassTile(const Move& move, TileChoice* best);

// The cheapest way to run any move: of all, and of those that need no buffer.
TileChoice CompileTile(const Move& move, const TileHints& hints);
TileChoice CompileOnePass(const Move& move, const TileHints& hints = {});

// The vector instructions that tiles are compiled for now, as one of Highway's target bits.
int64_t CurrentTarget();

}  // namespace phi::inline v1::cpu
