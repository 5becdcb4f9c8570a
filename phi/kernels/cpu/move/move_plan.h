#pragma once

#include <memory>
#include <string>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/kernels/cpu/move/recipe.h"
#include "phi/kernels/cpu/move/tile_grid.h"

namespace phi::inline v1::cpu {

// How the CPU runs one move. A plan follows from the move and a recipe (recipe.h), and serves
// any buffers and any number of threads.
//
// The move is cut into tiles that fit the first-level cache (tiling.h, tile_grid.h),
// and each shape of tile is compiled to the cheapest vector loop that can run it (tile.h). The
// tiles then write to the destination directly (direct_plan.h) or past the caches
// (streaming_plan.h).
class PHI_API MovePlan {
 public:
  // The elements of the normalised move must land on distinct bytes.
  static std::unique_ptr<const MovePlan> For(const Move& normal, const Recipe& recipe);
  virtual ~MovePlan() = default;

  // Source and destination must not overlap.
  virtual void Run(const CPUContext& dev_ctx, const void* src, void* dst) const = 0;

  std::string Describe(const CPUContext& dev_ctx) const;
  int Workers(const CPUContext& dev_ctx) const;
  virtual int64_t ScratchBytes() const { return 0; }  // For each worker.
  // The vector loop of most tiles; none where they are not rearranged.
  Loops loop() const { return loop_; }

 protected:
  MovePlan(const Move& normal, const Recipe& recipe);

  virtual std::string DescribeTiles() const = 0;
  int64_t Tasks(int workers) const;
  int64_t Start(int64_t task, int64_t tasks) const;  // Its first position in the grid.

  // Calls run(begin, end, worker) on ranges that cover the grid. `run` is copied in, since each
  // pointer that a worker follows is a cache miss.
  template <typename Work>
  void ShareOut(const CPUContext& dev_ctx, int workers, Work run) const {
    const int64_t tasks = Tasks(workers);
    dev_ctx.ParallelFor(
        tasks,
        [=, this](int64_t task, int worker) {
          run(Start(task, tasks), Start(task + 1, tasks), worker);
        },
        workers);
  }

  Move move_;
  TileGrid grid_;
  int64_t useful_threads_ = 1;
  Loops loop_ = 0;
};

}  // namespace phi::inline v1::cpu
