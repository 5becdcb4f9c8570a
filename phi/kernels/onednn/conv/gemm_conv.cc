#include "phi/kernels/onednn/conv/gemm_conv.h"

#include "phi/backends/cpu/cpu_info.h"
#include "phi/kernels/onednn/conv/gather_windows.h"
#include "phi/kernels/onednn/conv/pack_panel.h"
#include "phi/kernels/onednn/conv/panel_product.h"
#include "phi/kernels/onednn/conv/vector_plan.h"

namespace phi::inline v1::onednn {
namespace {

// Of a block: enough to pay for fetching a panel, and few enough to stay in the first-level cache
// until the epilogue.
constexpr int64_t kFewestRows = 9 * kTileRows;
constexpr int64_t kMostRows = 16 * kTileRows;

// A task is a block of output pixels times a slice of one group's panels. The sum is cut into
// chunks, so that the block's input, a panel and the next panel share the second-level cache.
class GemmPlan final : public VectorPlan {
 public:
  GemmPlan(const CPUContext& dev_ctx, const ConvProblem& problem, const ConvWeights& weights)
      : VectorPlan(dev_ctx, problem, weights),
        panels_(problem.out_channels / problem.groups),
        rows_(problem.batch * problem.out_pixels()),
        depth_(problem.in_channels / problem.groups * problem.taps()),
        gathers_(!IsPointwise(problem)) {
    CutTasks();
    UsePacked(dev_ctx, weights, "panels", problem.groups * panels_.padded * depth_,
              [&](float* packed) { Pack(dev_ctx, weights.filter().data<float>(), packed); });
  }

 private:
  void CutTasks() {
    const int64_t room = cpu::Caches().l2 / sizeof(float) / 8;  // For a block, and for a panel.
    const int64_t lanes = VectorLanes();
    const int64_t chunks = CeilDiv(depth_, std::max<int64_t>(room / panels_.width, lanes));
    chunk_ = std::min(RoundUp(CeilDiv(depth_, chunks), lanes), depth_);
    gathered_stride_ = RoundUp(chunk_, lanes) + lanes;

    // Workers share out whichever is larger, the weights or the input, and all read the other.
    const int64_t wanted = CeilDiv(workers(), problem().groups);
    const bool by_channels = panels_.total > rows_;
    slices_ = by_channels ? std::min(wanted, panels_.count) : 1;
    const bool uneven = CeilDiv(panels_.count, slices_) * slices_ * 8 > panels_.count * 9;
    if (uneven && rows_ >= 2 * kTileRows * wanted) slices_ = 1;

    const int64_t most_rows = std::clamp<int64_t>(room / chunk_, kFewestRows, kMostRows);
    blocks_ = RoundUp(CeilDiv(rows_, most_rows), CeilDiv(wanted, slices_));
    blocks_ = std::min(blocks_, CeilDiv(rows_, kTileRows));
    const int64_t block_rows = CeilDiv(CeilDiv(rows_, kTileRows), blocks_) * kTileRows;
    SetTasks(slices_ * blocks_ * problem().groups, gathers_ ? block_rows * gathered_stride_ : 0);
  }

  void Pack(const CPUContext& dev_ctx, const float* filter, float* packed) const {
    const int64_t taps = problem().taps();
    dev_ctx.ParallelFor(problem().groups * panels_.count, [&](int64_t task, int) {
      const int64_t group = task / panels_.count;
      const int64_t panel = task % panels_.count;
      const float* first = filter + (group * panels_.total + panels_.First(panel)) * depth_;
      PackPanel(dev_ctx, {first, depth_, panels_.Columns(panel), depth_ / taps, taps},
                panels_.PaddedColumns(panel), packed + PanelOffset(group, panel, 0));
    });
  }

  int64_t PanelOffset(int64_t group, int64_t panel, int64_t term) const {
    return (group * panels_.padded + panels_.First(panel)) * depth_ +
           term * panels_.PaddedColumns(panel);
  }

  int64_t FirstRow(int64_t block) const {
    return std::min(PartStart(CeilDiv(rows_, kTileRows), blocks_, block) * kTileRows, rows_);
  }

  void RunTask(int64_t task, const float* x, const Epilogue& epilogue,
               float* scratch) const override {
    const ConvProblem& conv = problem();
    const int64_t group = task % conv.groups;
    const int64_t block = task / conv.groups % blocks_;
    const int64_t slice = task / conv.groups / blocks_;
    const int64_t first_row = FirstRow(block);
    const int64_t rows = FirstRow(block + 1) - first_row;
    const int64_t first_panel = PartStart(panels_.count, slices_, slice);
    const int64_t end_panel = PartStart(panels_.count, slices_, slice + 1);

    for (int64_t term = 0; term < depth_; term += chunk_) {
      const int64_t terms = std::min(chunk_, depth_ - term);
      const bool last = term + terms == depth_;
      if (gathers_) {
        GatherWindows(conv, x, {first_row, rows, term, terms, group}, scratch, gathered_stride_);
      }
      const float* a =
          gathers_ ? scratch : x + first_row * conv.in_channels + group * depth_ + term;
      for (int64_t panel = first_panel; panel < end_panel; ++panel) {
        const int64_t channel = group * panels_.total + panels_.First(panel);
        const OutputBlock target{first_row * conv.out_channels + channel, rows,
                                 panels_.Columns(panel), conv.out_channels};
        float* const out = epilogue.out() + target.offset;
        FusedSteps steps = epilogue.FusedAt(target.offset, channel);
        steps.clamps &= last;
        if (term > 0) {
          steps.bias = nullptr;
          steps.addend = out;
        }
        const int64_t next = panel + 1 < end_panel
                                 ? PanelOffset(group, panel + 1, term)
                                 : PanelOffset(group, first_panel, last ? 0 : term + terms);
        Multiply({a, gathers_ ? gathered_stride_ : conv.in_channels,
                  packed() + PanelOffset(group, panel, term), out, target.stride, rows,
                  target.columns, terms, steps, packed() + next});
        if (last) epilogue.Finish(target);
      }
    }
  }

  Panels panels_;
  int64_t rows_;
  int64_t depth_;
  bool gathers_;
  int64_t chunk_ = 0;
  int64_t gathered_stride_ = 0;
  int64_t slices_ = 1;
  int64_t blocks_ = 1;
};

}  // namespace

bool IsPointwise(const ConvProblem& problem) {
  return std::ranges::all_of(problem.axes, [](const WindowAxis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.input == axis.output;
  });
}

std::unique_ptr<ConvPlan> PrepareGemm(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                      const ConvWeights& weights) {
  return std::make_unique<GemmPlan>(ContextCast<OneDNNContext>(dev_ctx), problem, weights);
}

}  // namespace phi::inline v1::onednn
