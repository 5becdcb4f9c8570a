#pragma once

#include <functional>
#include <memory>
#include <string>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/kernels/permute/move.h"

namespace phi::inline v1::cpu {

// Runs any move, on the context's threads. Plans are cached, and tuned (tuned_move.h). Source and
// destination may overlap, which costs a buffer of the move's size.
PHI_API void RunMove(const CPUContext& dev_ctx, const Move& move, const void* src, void* dst);

// Work that has been looked up once for many calls. Its buffers must not overlap.
using KeptCall = std::function<void(const CPUContext& dev_ctx, const void* src, void* dst)>;

// RunMove, for a move that is not empty.
KeptCall KeepMove(const CPUContext& dev_ctx, const Move& move);

// The plan that RunMove would now use between buffers that start cache lines, as text.
PHI_API std::string ExplainMove(const CPUContext& dev_ctx, const Move& move);

class DirectPlan;

// A small move that a kernel repeats on tiles that stay in the cache. It is planned once, and runs
// on the calling thread with no look-up, check or scratch memory. The buffers must not overlap.
class PHI_API TileMove {
 public:
  explicit TileMove(const Move& move);
  void operator()(const void* src, void* dst) const;

 private:
  std::shared_ptr<const DirectPlan> plan_;
};

}  // namespace phi::inline v1::cpu
