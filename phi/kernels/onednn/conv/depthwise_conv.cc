#include "phi/kernels/onednn/conv/depthwise_conv.h"

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"
#include "phi/kernels/onednn/conv/depthwise_line.h"
#include "phi/kernels/onednn/conv/pack_panel.h"
#include "phi/kernels/onednn/conv/vector_plan.h"

namespace phi::inline v1::onednn {
namespace {

constexpr int64_t kTasksPerWorker = 4;

// A task is a run of output lines.
class DepthwisePlan final : public VectorPlan {
 public:
  DepthwisePlan(const CPUContext& dev_ctx, const ConvProblem& problem, const ConvWeights& weights)
      : VectorPlan(dev_ctx, problem, weights),
        lanes_(VectorLanes()),
        lines_(problem.batch * problem.axes[0].output * problem.axes[1].output),
        tasks_(std::min(lines_, workers() * kTasksPerWorker)),
        streams_(product(problem.input_dims()) * SizeOf(problem.dtype) > cpu::Caches().l3 / 4) {
    SetTasks(tasks_, 0);
    const int64_t channels = problem.in_channels;
    const int64_t taps = problem.taps();
    // A pixel of zeros, for the padding, comes first.
    UsePacked(dev_ctx, weights, "depthwise", PaddedChannels() * (1 + taps), [&](float* packed) {
      float* const panels = std::fill_n(packed, PaddedChannels(), 0.0F);
      for (int64_t first = 0; first < channels; first += lanes_) {
        const FilterBlock block{weights.filter().data<float>() + first * taps, taps,
                                std::min(lanes_, channels - first), 1, taps};
        PackPanel(dev_ctx, block, lanes_, panels + first * taps);
      }
    });
  }

 private:
  int64_t PaddedChannels() const { return RoundUp(problem().in_channels, lanes_); }

  void RunTask(int64_t task, const float* x, const Epilogue& epilogue,
               float* /*scratch*/) const override {
    const auto& [depth, height, width] = problem().axes;
    DepthwiseLine line;
    line.width = width;
    line.channels = problem().in_channels;
    line.upcoming_lines = streams_ ? std::min<int64_t>(height.stride, 2) : 0;
    line.zeros = packed();
    line.panels = packed() + PaddedChannels();
    line.panel_size = problem().taps() * lanes_;
    const int64_t end = PartStart(lines_, tasks_, task + 1);
    for (int64_t index = PartStart(lines_, tasks_, task); index < end; ++index) {
      const int64_t image = index / height.output / depth.output;
      const int64_t first_z = index / height.output % depth.output * depth.stride - depth.before;
      const int64_t first_y = index % height.output * height.stride - height.before;
      line.offset = index * width.output * line.channels;
      line.count = 0;
      for (int64_t tap_z = 0; tap_z < depth.kernel; ++tap_z) {
        for (int64_t tap_y = 0; tap_y < height.kernel; ++tap_y) {
          const int64_t z = first_z + tap_z * depth.dilation;
          const int64_t y = first_y + tap_y * height.dilation;
          if (z < 0 || z >= depth.input || y < 0 || y >= height.input) continue;
          line.inputs[line.count] =
              x + ((image * depth.input + z) * height.input + y) * width.input * line.channels;
          line.taps[line.count++] = (tap_z * height.kernel + tap_y) * width.kernel;
        }
      }
      const int64_t line_size = width.input * line.channels;
      line.upcoming = line.count > 0 ? line.inputs[line.count - 1] + line_size : x;
      RunDepthwiseLine(line, epilogue);
    }
  }

  int64_t lanes_;
  int64_t lines_;
  int64_t tasks_;
  bool streams_;  // The input comes from memory.
};

}  // namespace

bool DepthwiseApplies(const ConvProblem& problem) {
  const auto& [depth, height, width] = problem.axes;
  return problem.groups == problem.in_channels && problem.groups == problem.out_channels &&
         HasDepthwiseKernel(width) && depth.kernel * height.kernel <= kMaxDepthwiseLines;
}

std::unique_ptr<ConvPlan> PrepareDepthwise(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                           const ConvWeights& weights) {
  return std::make_unique<DepthwisePlan>(ContextCast<OneDNNContext>(dev_ctx), problem, weights);
}

}  // namespace phi::inline v1::onednn
