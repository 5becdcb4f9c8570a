#include "phi/kernels/onednn/conv/planar_conv.h"

#include "phi/backends/cpu/cpu_info.h"
#include "phi/kernels/onednn/conv/gather_windows.h"
#include "phi/kernels/onednn/conv/gemm_conv.h"
#include "phi/kernels/onednn/conv/panel_product.h"
#include "phi/kernels/onednn/conv/vector_plan.h"

namespace phi::inline v1::onednn {
namespace {

constexpr int64_t kChannelsAtOnce = 4 * kTileRows;
constexpr int64_t kMostPanels = 16;

// Pixels take the place of channels: a task copies a run of them into panels, and multiplies those
// by a few rows of the filter at a time, so that it writes few streams at once. The bias is one
// more term of the sum, against a row of ones.
class PlanarPlan final : public VectorPlan {
 public:
  PlanarPlan(const CPUContext& dev_ctx, const ConvProblem& problem, const ConvWeights& weights)
      : VectorPlan(dev_ctx, problem, weights),
        panels_(problem.out_pixels()),
        depth_(problem.in_channels + (problem.has_bias ? 1 : 0)) {
    const int64_t room = cpu::Caches().l2 / sizeof(float) / 4;
    const int64_t most = std::clamp<int64_t>(room / (depth_ * panels_.width), 1, kMostPanels);
    const int64_t wanted = CeilDiv(workers(), problem.batch);
    // A few panels seldom share out evenly; the filter's rows do.
    slices_ = panels_.count < 4 * wanted ? wanted : 1;
    runs_ = RoundUp(CeilDiv(panels_.count, most), wanted / slices_);
    runs_ = std::min(runs_, panels_.count);
    SetTasks(problem.batch * runs_ * slices_,
             CeilDiv(panels_.count, runs_) * depth_ * panels_.width);

    const float* const filter = weights.filter().data<float>();
    const auto* const bias = static_cast<const float*>(weights.bias_data());
    UsePacked(dev_ctx, weights, "rows", problem.out_channels * depth_, [&](float* packed) {
      for (int64_t channel = 0; channel < problem.out_channels; ++channel) {
        packed = std::copy_n(filter + channel * problem.in_channels, problem.in_channels, packed);
        if (bias != nullptr) *packed++ = bias[channel];
      }
    });
  }

 private:
  void RunTask(int64_t task, const float* x, const Epilogue& epilogue,
               float* scratch) const override {
    const int64_t inputs = problem().in_channels;
    const int64_t outputs = problem().out_channels;
    const int64_t pixels = panels_.total;
    const int64_t image = task / slices_ / runs_;
    const int64_t first = PartStart(panels_.count, runs_, task / slices_ % runs_);
    const int64_t end = PartStart(panels_.count, runs_, task / slices_ % runs_ + 1);
    const auto panel_at = [&](int64_t panel) {
      return scratch + panels_.First(panel - first) * depth_;
    };

    for (int64_t input = 0; input < inputs; input += kChannelsAtOnce) {
      for (int64_t panel = first; panel < end; ++panel) {
        const int64_t width = panels_.PaddedColumns(panel);
        const int64_t rows = std::min(kChannelsAtOnce, inputs - input);
        CopyRows(x + (image * inputs + input) * pixels + panels_.First(panel), pixels, rows,
                 panels_.Columns(panel), panel_at(panel) + input * width);
        if (input + rows == inputs)
          std::fill_n(panel_at(panel) + inputs * width, (depth_ - inputs) * width, 1.0F);
      }
    }

    const int64_t end_channel = PartStart(outputs, slices_, task % slices_ + 1);
    for (int64_t channel = PartStart(outputs, slices_, task % slices_); channel < end_channel;
         channel += kChannelsAtOnce) {
      for (int64_t panel = first; panel < end; ++panel) {
        const OutputBlock target{(image * outputs + channel) * pixels + panels_.First(panel),
                                 std::min(kChannelsAtOnce, end_channel - channel),
                                 panels_.Columns(panel), pixels};
        FusedSteps steps = epilogue.FusedAt(target.offset, 0);
        steps.bias = nullptr;
        Multiply({packed() + channel * depth_, depth_, panel_at(panel),
                  epilogue.out() + target.offset, pixels, target.rows, target.columns, depth_,
                  steps});
        epilogue.Finish(target);
      }
    }
  }

  Panels panels_;
  int64_t depth_;
  int64_t runs_;
  int64_t slices_;
};

}  // namespace

bool PlanarApplies(const ConvProblem& problem) {
  const int64_t pixels = problem.out_pixels();
  return !problem.channels_last && problem.groups == 1 && IsPointwise(problem) &&
         RoundUp(pixels, VectorLanes()) - pixels <= pixels / 8;
}

std::unique_ptr<ConvPlan> PreparePlanar(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                        const ConvWeights& weights) {
  return std::make_unique<PlanarPlan>(ContextCast<OneDNNContext>(dev_ctx), problem, weights);
}

}  // namespace phi::inline v1::onednn
