// Costs are counted in multiply-adds at full speed.

#include "phi/kernels/onednn/conv/heuristic.h"

#include <algorithm>
#include <cmath>

#include "phi/core/integer_math.h"
#include "phi/kernels/onednn/conv/channels_first.h"
#include "phi/kernels/onednn/conv/clamp_pass.h"
#include "phi/kernels/onednn/conv/depthwise_bands.h"
#include "phi/kernels/onednn/conv/depthwise_conv.h"
#include "phi/kernels/onednn/conv/direct_conv.h"
#include "phi/kernels/onednn/conv/gemm_conv.h"
#include "phi/kernels/onednn/conv/planar_conv.h"
#include "phi/kernels/onednn/conv/planar_depthwise_conv.h"
#include "phi/kernels/onednn/conv/widened_conv.h"
#include "phi/kernels/onednn/conv/winograd_conv.h"

namespace phi::inline v1::onednn {
namespace {

// For one weight: reading it from memory, which overlaps the arithmetic, and packing it. These two
// wait for memory, so they count whole vectors of multiply-adds.
constexpr double kReadWeight = 1.125;
constexpr double kPackWeight = 4;
// Few, so that a small gain never buys much larger weights and a later first result.
constexpr double kRunsThatSharePacking = 16;
// For one value: gathering it into a window, transforming it at one of Winograd's points, adding it
// as oneDNN's residual, and clamping it in a pass of its own.
constexpr double kGatherValue = 16;
constexpr double kTransformValue = 36;
constexpr double kAddResidual = 64;
constexpr double kClampValue = 4;
// Taking one value from channels first to channels last, or back.
constexpr double kTransposeValue = 20;
// Entering oneDNN.
constexpr double kPrimitiveCall = 1.5e6;
// oneDNN's generic loops, against its generated code.
constexpr double kGenericSlowdown = 4;

struct Candidate {
  double cost;
  ConvAlgorithm algorithm;
};

// `weights` weights, each of which is multiplied `uses` times.
double ProductCost(double weights, double uses, WeightUse use) {
  const double lanes = VectorLanes();
  return weights * (std::hypot(uses, kReadWeight * lanes) +
                    kPackWeight * lanes / (use == WeightUse::kOnce ? 1 : kRunsThatSharePacking));
}

double Pixels(const ConvProblem& problem) { return problem.batch * problem.out_pixels(); }

// Of the windows of all groups together.
double WindowSize(const ConvProblem& problem) { return problem.in_channels * problem.taps(); }

double GemmCost(const ConvProblem& problem, WeightUse use) {
  const int64_t columns = RoundUp(problem.out_channels / problem.groups, VectorLanes());
  const bool windows_overlap = std::ranges::any_of(
      problem.axes, [](const WindowAxis& axis) { return axis.kernel > axis.stride; });
  return ProductCost(WindowSize(problem) * columns, Pixels(problem), use) +
         (windows_overlap ? kGatherValue * WindowSize(problem) * Pixels(problem) : 0);
}

double DirectCost(const ConvProblem& problem, WeightUse use) {
  // oneDNN runs a depthwise convolution across its groups, and others across a group's outputs.
  const int64_t outputs = problem.out_channels / problem.groups;
  const int64_t columns = outputs == 1 && problem.groups > 1 ? 4 : RoundUp(outputs, VectorLanes());
  const bool generic = std::ranges::any_of(problem.axes, [](const WindowAxis& axis) {
    return std::max(axis.before, axis.after) >= std::min(axis.span(), axis.input + 1);
  });
  const double per_output = (problem.residual != Residual::kNone ? kAddResidual : 0) +
                            (NeedsClampPass(problem.activation) ? kClampValue : 0);
  return ProductCost(WindowSize(problem) * columns, Pixels(problem), use) *
             (generic ? kGenericSlowdown : 1) +
         per_output * Pixels(problem) * problem.out_channels + kPrimitiveCall;
}

double WinogradCost(const ConvProblem& problem, TileShape shape, WeightUse use) {
  const double tiles = CountWinogradTiles(problem, shape);
  const double inputs = RoundUp(problem.in_channels, VectorLanes());
  const double outputs = RoundUp(problem.out_channels, VectorLanes());
  return shape.points() * (ProductCost(problem.in_channels * outputs, tiles, use) +
                           kTransformValue * tiles * (inputs + outputs));
}

// For a channels-first depthwise problem: lanes idle on short rows, or on few channels.
bool RowsBeatTransposes(const ConvProblem& problem) {
  const auto& [depth, height, width] = problem.axes;
  const double along_rows = RoundUp(height.output, kBandRows) *
                            RoundUp(width.output, VectorLanes()) * problem.taps() * width.stride;
  const double across_channels = problem.out_pixels() * problem.taps() +
                                 kTransposeValue * (problem.in_pixels() + problem.out_pixels());
  return along_rows * problem.in_channels <
         across_channels * RoundUp(problem.in_channels, VectorLanes());
}

// Our own algorithms, which compute in float32.
std::vector<Candidate> VectorCandidates(const ConvProblem& problem, WeightUse use) {
  std::vector<Candidate> candidates{{GemmCost(problem, use), {"gemm", PrepareGemm}}};
  if (DepthwiseApplies(problem)) candidates.push_back({0, {"depthwise", PrepareDepthwise}});
  if (!WinogradApplies(problem)) return candidates;
  for (const int side : {2, 4}) {
    const TileShape shape = WinogradTileFor(problem, side);
    candidates.push_back(
        {WinogradCost(problem, shape, use), {Format("winograd%d", side), PrepareWinograd(shape)}});
  }
  return candidates;
}

}  // namespace

std::vector<ConvAlgorithm> RankAlgorithms(const ConvProblem& problem, WeightUse use) {
  std::vector<Candidate> candidates = VectorCandidates(problem, use);
  const bool narrow = problem.dtype != DataType::FLOAT32;
  if (narrow) {
    const ConvAlgorithm best = std::ranges::min(candidates, {}, &Candidate::cost).algorithm;
    candidates = {{1, {"widened", Widened(best.prepare)}}};
  }
  if (DirectApplies(problem)) {
    candidates.push_back({narrow ? 0 : DirectCost(problem, use), {"direct", PrepareDirect}});
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
  std::vector<ConvAlgorithm> ranked;
  if (!narrow && PlanarApplies(problem)) ranked.push_back({"planar", PreparePlanar});
  for (const auto& [cost, algorithm] : candidates) {
    ranked.push_back({algorithm.name, InEitherLayout(algorithm.prepare)});
  }
  if (!narrow && PlanarDepthwiseApplies(problem)) {
    ranked.insert(ranked.begin() + (RowsBeatTransposes(problem) ? 0 : 1),
                  {"planar_depthwise", PreparePlanarDepthwise});
  }
  return ranked;
}

}  // namespace phi::inline v1::onednn
