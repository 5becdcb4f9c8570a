#include "phi/kernels/onednn/conv/planar_depthwise_conv.h"

#include "phi/core/integer_math.h"
#include "phi/kernels/onednn/conv/depthwise_bands.h"
#include "phi/kernels/onednn/conv/depthwise_conv.h"
#include "phi/kernels/onednn/conv/depthwise_line.h"
#include "phi/kernels/onednn/conv/vector_plan.h"

namespace phi::inline v1::onednn {
namespace {

constexpr int64_t kTasksPerWorker = 4;
constexpr int64_t kWidestRow = 1 << 30;  // Columns are counted in 32-bit lanes.

// A task is a run of bands.
class PlanarDepthwisePlan final : public VectorPlan {
 public:
  PlanarDepthwisePlan(const CPUContext& dev_ctx, const ConvProblem& problem,
                      const ConvWeights& weights)
      : VectorPlan(dev_ctx, problem, weights),
        filters_(weights.filter().data<float>()),
        row_floats_(problem.axes[2].input + 2 * kRowMargin),
        bands_(problem.batch * problem.in_channels * CeilDiv(problem.axes[1].output, kBandRows)),
        tasks_(std::min(bands_, workers() * kTasksPerWorker)) {
    SetTasks(tasks_, (1 + kMaxBandSpan) * row_floats_);
  }

 private:
  void RunTask(int64_t task, const float* x, const Epilogue& epilogue,
               float* scratch) const override {
    float* const spare_rows = std::fill_n(scratch, row_floats_, 0.0F);
    RunDepthwiseBands({&problem(), PartStart(bands_, tasks_, task),
                       PartStart(bands_, tasks_, task + 1), x, filters_, scratch, spare_rows},
                      epilogue);
  }

  const float* filters_;
  int64_t row_floats_;
  int64_t bands_;
  int64_t tasks_;
};

}  // namespace

bool PlanarDepthwiseApplies(const ConvProblem& problem) {
  const auto& [depth, height, width] = problem.axes;
  return !problem.channels_last && problem.spatial_rank == 2 && DepthwiseApplies(problem) &&
         HasDepthwiseKernel(height) && height.stride == width.stride &&
         std::max(width.before, width.after) < width.kernel && width.input < kWidestRow;
}

std::unique_ptr<ConvPlan> PreparePlanarDepthwise(const DeviceContext& dev_ctx,
                                                 const ConvProblem& problem,
                                                 const ConvWeights& weights) {
  return std::make_unique<PlanarDepthwisePlan>(ContextCast<OneDNNContext>(dev_ctx), problem,
                                               weights);
}

}  // namespace phi::inline v1::onednn
