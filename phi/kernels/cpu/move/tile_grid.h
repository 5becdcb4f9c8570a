#pragma once

#include <cstdint>

#include "phi/kernels/cpu/move/tile.h"
#include "phi/kernels/cpu/move/tiling.h"

namespace phi::inline v1::cpu {

// The tiles of a move, in the order in which they run. That is the destination's order, but for
// one innermost loop, the sweep, which may follow the source for some tiles at a time.
class TileGrid {
 public:
  // A sweep writes to at most `runs_per_sweep` dense runs of the destination, or is one tile.
  // The source starts `src_past_line` bytes into a cache line; its later tiles start one, if they
  // can.
  TileGrid(const Move& normal, const TileGoal& goal, int64_t runs_per_sweep, int64_t src_past_line);

  // Positions in the order. A few may hold no tile.
  int64_t size() const { return size_; }
  // The position that has this share of the bytes before it, as nearly as can be.
  int64_t Split(double share) const;
  int64_t sweep_length() const { return loops_[0].count; }

  struct Loop {
    int64_t count;
    Offsets step;
  };
  const Loop& InnermostLoop() const { return loops_[sweep_length() == 1 && loops_.size() > 1]; }

  // The first and last tile on a cut axis may differ, so tiles come in up to eight shapes.
  int shapes() const { return 1 << uneven_.size(); }
  Move Shape(int shape) const;

  struct Visit {
    Offsets at;
    int shape;
    int64_t sweep_index;
  };

  // Walks the tiles at the positions from `begin` up to `end`.
  class Cursor {
   public:
    Cursor(const TileGrid& grid, int64_t begin, int64_t end);
    // Returns false at the end.
    bool Next(Visit* visit);

   private:
    void Advance();

    const TileGrid& grid_;
    DDim indices_;
    Offsets at_;
    int64_t left_;
  };

 private:
  // A tile that is not as long as the others on its axis, which one loop counts, and the sweep too.
  struct UnevenTile {
    int axis;
    int loop;
    int64_t index;
    int64_t extra;
    Offsets shift;
  };

  int64_t AligningShortfall(const AxisVector<int>& src_order, const int* axis,
                            int64_t past_line) const;

  Move move_;
  Offsets origin_;
  DDim tile_;
  AxisVector<Loop> loops_;  // Innermost first; the first is the sweep.
  AxisVector<UnevenTile> uneven_;
  int swept_loop_ = 0;  // The loop that counts sweeps along the swept axis; 0 if there is none.
  int64_t swept_tiles_ = 1;
  int64_t size_ = 1;
  double surplus_ = 0;  // How much longer the outermost loop's last pass is, as a share of one.
};

}  // namespace phi::inline v1::cpu
