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

// Cache lines to prefetch while other work goes on. Spread over that work, a few at each step,
// they keep the memory busy; all at once, they would stall it.
class Lookahead {
 public:
  Lookahead() = default;
  Lookahead(const std::byte* base, std::span<const int64_t> lines)
      : base_(base), next_(lines.data()), end_(lines.data() + lines.size()) {}

  void SpreadOver(size_t steps) {
    if (next_ != end_) per_step_ = (end_ - next_ + steps - 1) / steps;
  }

  void Step() {
    if (next_ == end_) return;
    const int64_t* stop = next_ + std::min<size_t>(per_step_, end_ - next_);
    for (; next_ != stop; ++next_) __builtin_prefetch(base_ + *next_, 0, kIntoLevel2);
  }

 private:
  static constexpr int kIntoLevel2 = 2;

  const std::byte* base_ = nullptr;
  const int64_t* next_ = nullptr;
  const int64_t* end_ = nullptr;
  size_t per_step_ = 0;
};

// A move of a few KiB, compiled to offset tables and one vector loop. It reads nothing outside the
// span of its source, and writes only its own elements.
class Tile {
 public:
  virtual ~Tile() = default;
  virtual void Run(const std::byte* src, std::byte* dst, Lookahead ahead) const = 0;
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

TileChoice CompileTile(const Move& move);

// The vector instructions that tiles are compiled for now, as one of Highway's target bits.
int64_t CurrentTarget();

}  // namespace phi::inline v1::cpu
