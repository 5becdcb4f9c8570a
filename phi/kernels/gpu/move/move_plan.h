#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "phi/backends/gpu/gpu_context.h"
#include "phi/kernels/permute/move.h"

namespace phi::inline v1::gpu {

// All that a plan depends on. It fits any buffers that are aligned alike.
struct PHI_API MoveProblem {
  // The move must not be empty.
  MoveProblem(const GPUContext& dev_ctx, const Move& any_move, const void* src, const void* dst);

  Move move;  // Normalised.
  int src_alignment;
  int dst_alignment;
  GPUInfo device;

  friend bool operator==(const MoveProblem& a, const MoveProblem& b) = default;
};

enum class PlanKind : uint8_t {
  kCopy,    // Lanes copy consecutive units of the destination, with no shared memory.
  kTiled,   // Through shared memory, with one axis along each side's runs.
  kPacked,  // Through shared memory, with several small axes packed into a run.
};

// One way to run a move.
class PHI_API MovePlan {
 public:
  // The heuristic's choice first. There is always a copy among them, and a tiled or packed plan.
  static std::vector<MovePlan> Candidates(const MoveProblem& problem);
  // `policy` is any but kMeasured.
  static MovePlan Choose(const MoveProblem& problem, PlanPolicy policy);

  PlanKind kind() const;

  // Queues the move. Throws if the buffers overlap, or are not aligned as the problem's were.
  void Run(const GPUContext& dev_ctx, const void* src, void* dst) const;

  friend PHI_API std::ostream& operator<<(std::ostream& os, const MovePlan& plan);

  struct Launches;

 private:
  explicit MovePlan(Launches launches);

  std::shared_ptr<const Launches> launches_;
};

}  // namespace phi::inline v1::gpu
