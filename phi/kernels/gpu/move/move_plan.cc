#include "phi/kernels/gpu/move/move_plan.h"

#include <algorithm>

#include "phi/backends/gpu/gpu_call.h"
#include "phi/kernels/gpu/move/copy_layout.h"
#include "phi/kernels/gpu/move/tile_layout.h"

namespace phi::inline v1::gpu {
namespace {

constexpr int kCandidateTiles = 8;
// Such a move takes one trip to memory however it is done, and the copy is the quickest to plan.
constexpr int64_t kTinyUnits = 4 * kCopyBlockUnits;

}  // namespace

struct MovePlan::Launches {
  MoveProblem problem;
  UnitMove move;
  PlanKind kind;
  Tile tile = {};
  std::vector<CopyLayout> copies = {};
  std::vector<TileLayout> tiles = {};
};

namespace {

MovePlan::Launches PlanCopy(const MoveProblem& problem, const UnitMove& move) {
  return {problem, move, PlanKind::kCopy, {}, LayOutCopy(move, problem.device)};
}

MovePlan::Launches PlanTiles(const MoveProblem& problem, const UnitMove& move, const Tile& tile) {
  const TileShape shape(move, tile);
  const bool is_packed = shape.src.inside.size() > 1 || shape.dst.inside.size() > 1;
  MovePlan::Launches launches{problem, move, is_packed ? PlanKind::kPacked : PlanKind::kTiled,
                              tile};
  for (const UnitMove& part : SplitForLaunches(move, tile, problem.device.max_blocks)) {
    launches.tiles.push_back(LayOutTile(part, tile, problem.device.wavefront, true));
  }
  return launches;
}

}  // namespace

MoveProblem::MoveProblem(const GPUContext& dev_ctx, const Move& any_move, const void* src,
                         const void* dst)
    : move(Normalize(any_move)),
      src_alignment(AlignmentAt(src, move.src_offset)),
      dst_alignment(AlignmentAt(dst, move.dst_offset)),
      device(dev_ctx.info()) {
  PADDLE_ENFORCE_GT(move.width, 0, errors::InvalidArgument("an empty move has no plan"));
}

MovePlan::MovePlan(Launches launches)
    : launches_(std::make_shared<const Launches>(std::move(launches))) {}

MovePlan MovePlan::Choose(const MoveProblem& problem, PlanPolicy policy) {
  CheckDistinctTargets(problem.move);
  const UnitMove move = InUnits(problem.move, problem.src_alignment, problem.dst_alignment);
  const bool is_free = policy != PlanPolicy::kTile;
  if (policy == PlanPolicy::kCopy || (is_free && move.units() <= kTinyUnits)) {
    return MovePlan(PlanCopy(problem, move));
  }
  const RankedTile best = RankTiles(move, problem.device, 1).front();
  if (is_free && CostOfCopy(move) <= best.cost) return MovePlan(PlanCopy(problem, move));
  return MovePlan(PlanTiles(problem, move, best.tile));
}

std::vector<MovePlan> MovePlan::Candidates(const MoveProblem& problem) {
  std::vector<MovePlan> plans{Choose(problem, PlanPolicy::kHeuristic)};
  const Launches& chosen = *plans.front().launches_;
  for (const RankedTile& ranked : RankTiles(chosen.move, problem.device, kCandidateTiles)) {
    if (chosen.kind != PlanKind::kCopy && ranked.tile == chosen.tile) continue;
    plans.push_back(MovePlan(PlanTiles(problem, chosen.move, ranked.tile)));
  }
  if (chosen.kind != PlanKind::kCopy) plans.push_back(MovePlan(PlanCopy(problem, chosen.move)));
  return plans;
}

PlanKind MovePlan::kind() const { return launches_->kind; }

void MovePlan::Run(const GPUContext& dev_ctx, const void* src, void* dst) const {
  const MoveProblem& problem = launches_->problem;
  PADDLE_ENFORCE(AlignmentAt(src, problem.move.src_offset) >= problem.src_alignment &&
                     AlignmentAt(dst, problem.move.dst_offset) >= problem.dst_alignment,
                 errors::InvalidArgument("the buffers are less aligned than the plan's"));
  PADDLE_ENFORCE(!SpansOverlap(problem.move, src, dst),
                 errors::InvalidArgument("a plan cannot run between buffers that overlap"));
  const DeviceGuard guard(dev_ctx);
  const int unit = launches_->move.src_unit;
  for (const CopyLayout& copy : launches_->copies) copy.Run(dev_ctx, src, dst);
  for (const TileLayout& tile : launches_->tiles) {
    const Launch launch{tile.blocks, tile.shared_bytes, StreamOf(dev_ctx)};
    Check(LaunchTile(launch, unit, tile.siblings, tile.Bind(src, dst)), "launch the tile kernel");
  }
}

std::ostream& operator<<(std::ostream& os, const MovePlan& plan) {
  const MovePlan::Launches& launches = *plan.launches_;
  const UnitMove& move = launches.move;
  Tile extents;
  for (const UnitMove::Axis& axis : move.axes) extents.push_back(axis.extent);
  std::ranges::reverse(extents);
  constexpr const char* kNames[] = {"copy", "tiled", "packed"};
  os << kNames[static_cast<int>(launches.kind)] << ": " << extents << " in " << move.src_unit
     << "-byte units";
  if (launches.kind != PlanKind::kCopy) {
    const TileShape shape(move, launches.tile);
    const TileLayout& layout = launches.tiles.front();
    Tile tile = launches.tile;
    std::ranges::reverse(tile);
    os << Format(", %d tiles of %s, %d runs of %d bytes -> %d of %d, %d bytes shared",
                 move.CountTiles(launches.tile), tile, shape.src.count, shape.src.bytes,
                 shape.dst.count, shape.dst.bytes, layout.shared_bytes);
    if (layout.siblings) os << ", words transposed in registers";
  }
  const size_t count = launches.copies.size() + launches.tiles.size();
  return count > 1 ? os << ", " << count << " launches" : os;
}

}  // namespace phi::inline v1::gpu
