#include "phi/kernels/cpu/inplace/steps.h"

#include <algorithm>
#include <limits>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/inplace/cuts.h"
#include "phi/kernels/cpu/inplace/cycles.h"

namespace phi::inline v1::cpu {
namespace {

// Costs are counted in bytes that a pass over cached chunks would move in the same time.
constexpr double kUncachedChunkFactor = 1.4;
constexpr double kCycleFactor = 0.8;
constexpr double kPeeledFactor = 4;
constexpr double kChunkCost = 1 << 10;
constexpr double kWaitCost = 24 << 10;  // For each thread that waits for the others.
constexpr double kPieceCost = 300;      // For each thread, since one alone lists the cycles.

constexpr int kMaxCycleWorkers = 32;

// A lane for each thread, where there is room and the chunks share out evenly.
int LanesFor(const ChunkSteps& pass, int threads, int64_t room) {
  const int64_t chunks = pass.starts.elements();
  const bool even = chunks % threads == 0 || chunks >= 3 * int64_t{threads};
  return even && pass.LaneBytes() <= room / threads ? threads : 1;
}

double Cost(const ChunkSteps& pass, const InPlaceLimits& limits) {
  const bool shared = pass.lanes < limits.threads;
  const bool cached = !shared && pass.chunk.bytes() <= limits.cached_chunk_bytes;
  const int waiting = shared ? limits.threads : static_cast<int>(pass.lanes > 1 && pass.Shifts());
  const double moving = pass.chunk.bytes() * (cached ? 1 : kUncachedChunkFactor);
  return pass.starts.elements() * (moving + kChunkCost + waiting * kWaitCost);
}

// Shares the work out among the threads. Returns its cost, which is infinite if it does not fit.
double Schedule(const InPlaceLimits& limits, InPlaceSteps* steps) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  double cost = 0;
  const int64_t room = limits.scratch_bytes - (steps->ScratchBytes() - steps->PassScratchBytes());
  for (const Move& part : steps->peeled) cost += kPeeledFactor * part.bytes();
  for (std::optional<ChunkSteps>* pass : {&steps->gather, &steps->scatter}) {
    if (!pass->has_value()) continue;
    (*pass)->lanes = LanesFor(**pass, limits.threads, room);
    cost += Cost(**pass, limits);
  }
  if (steps->cycles.has_value()) {
    const Move& pieces = *steps->cycles;
    if (pieces.elements() > kMaxCycleElements) return kNever;
    steps->cycle_workers = std::min(limits.threads, kMaxCycleWorkers);
    cost += kCycleFactor * pieces.bytes() + kPieceCost * limits.threads * pieces.elements();
  }
  return steps->ScratchBytes() <= limits.scratch_bytes ? cost : kNever;
}

void Print(std::ostream& os, const char* name, const std::optional<ChunkSteps>& pass) {
  if (!pass.has_value()) return;
  os << Format("%s: %d chunks of %d bytes, %d at a time: %s\n", name, pass->starts.elements(),
               pass->chunk.bytes(), pass->lanes, Normalize(pass->chunk));
}

}  // namespace

bool ChunkSteps::Shifts() const {
  return std::ranges::any_of(
      starts.axes, [](const MoveAxis& axis) { return axis.src_stride != axis.dst_stride; });
}

int64_t ChunkSteps::LaneBytes() const { return RoundUp(chunk.bytes(), kCacheLine); }

int64_t InPlaceSteps::PassScratchBytes() const {
  return std::max({gather.has_value() ? gather->ScratchBytes() : 0,
                   cycles.has_value() ? CycleScratchBytes(*cycles, cycle_workers) : 0,
                   scatter.has_value() ? scatter->ScratchBytes() : 0});
}

int64_t InPlaceSteps::ScratchBytes() const {
  int64_t bytes = PassScratchBytes();
  for (const Move& part : peeled) bytes += part.bytes();
  return bytes;
}

InPlaceSteps ChooseInPlaceSteps(const Move& normal, const InPlaceLimits& limits) {
  const std::vector<Cut> src_cuts = ListCuts(normal, &MoveAxis::src_stride, limits);
  const std::vector<Cut> dst_cuts = ListCuts(normal, &MoveAxis::dst_stride, limits);
  std::optional<InPlaceSteps> best;
  double least = std::numeric_limits<double>::infinity();
  for (const Cut& src_cut : src_cuts) {
    for (const Cut& dst_cut : dst_cuts) {
      InPlaceSteps steps = StepsForCuts(normal, src_cut, dst_cut);
      const double cost = Schedule(limits, &steps);
      if (cost >= least) continue;
      least = cost;
      best = std::move(steps);
    }
  }
  if (best.has_value()) return *best;
  throw errors::ResourceExhausted(
      "transpose_inplace: %d bytes of scratch memory are too few for %s", limits.scratch_bytes,
      normal);
}

std::ostream& operator<<(std::ostream& os, const InPlaceSteps& steps) {
  for (const Move& part : steps.peeled) os << "peeled: " << part.bytes() << " bytes\n";
  Print(os, "gather", steps.gather);
  if (steps.cycles.has_value()) os << "cycles: " << *steps.cycles << '\n';
  Print(os, "scatter", steps.scatter);
  return os << "scratch: " << steps.ScratchBytes() << " bytes\n";
}

}  // namespace phi::inline v1::cpu
