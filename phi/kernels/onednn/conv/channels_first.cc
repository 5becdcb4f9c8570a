#include "phi/kernels/onednn/conv/channels_first.h"

#include "phi/backends/cpu/cpu_info.h"
#include "phi/backends/onednn/onednn_context.h"
#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/move/run_move.h"

namespace phi::inline v1::onednn {
namespace {

// Turns each of `images` matrices of rows × columns around.
Move TransposeImages(int64_t images, int64_t rows, int64_t columns, int64_t width) {
  const int64_t image = rows * columns * width;
  return {.axes = {{images, image, image},
                   {rows, columns * width, width},
                   {columns, width, rows * width}},
          .width = width};
}

// As many images as stay in the cache, or as pay for one pass over the weights; a divisor of the
// batch, so that one plan serves every round.
int64_t ImagesPerRound(const ConvProblem& problem, int threads, int64_t filter_bytes) {
  const int64_t image_bytes = SizeOf(problem.dtype) * (problem.in_channels * problem.in_pixels() +
                                                       problem.out_channels * problem.out_pixels());
  const int64_t room = std::max(cpu::Caches().l2 * threads / 2, 2 * filter_bytes);
  int64_t images = std::clamp<int64_t>(room / image_bytes, 1, problem.batch);
  while (problem.batch % images != 0) --images;
  return images;
}

class ChannelsFirstPlan final : public ConvPlan {
 public:
  ChannelsFirstPlan(const ConvProblem& problem, std::unique_ptr<ConvPlan> inner)
      : ConvPlan(problem), inner_(std::move(inner)) {
    const int64_t images = inner_->problem().batch;
    const int64_t width = SizeOf(problem.dtype);
    x_in_ = TransposeImages(images, problem.in_channels, problem.in_pixels(), width);
    residual_in_ = TransposeImages(images, problem.out_channels, problem.out_pixels(), width);
    out_back_ = TransposeImages(images, problem.out_pixels(), problem.out_channels, width);
    const int64_t out_bytes = RoundUp(out_back_.bytes(), cpu::kCacheLine);
    out_at_ = RoundUp(x_in_.bytes(), cpu::kCacheLine);
    residual_at_ = out_at_ + out_bytes;
    inner_at_ = residual_at_ + (problem.residual != Residual::kNone ? out_bytes : 0);
  }

  int64_t workspace_bytes() const override { return inner_at_ + inner_->workspace_bytes(); }

  void Run(const DeviceContext& dev_ctx, const ConvBuffers& buffers) const override {
    const auto& context = ContextCast<OneDNNContext>(dev_ctx);
    auto* const workspace = static_cast<std::byte*>(buffers.workspace);
    const auto* const residual = static_cast<const std::byte*>(buffers.residual);
    const ConvBuffers staged{workspace, residual != nullptr ? workspace + residual_at_ : nullptr,
                             workspace + out_at_, workspace + inner_at_};
    for (int64_t round = 0; round < problem().batch / inner_->problem().batch; ++round) {
      const int64_t out_offset = round * out_back_.bytes();
      cpu::RunMove(context, x_in_, static_cast<const std::byte*>(buffers.x) + round * x_in_.bytes(),
                   workspace);
      if (residual != nullptr) {
        cpu::RunMove(context, residual_in_, residual + out_offset, workspace + residual_at_);
      }
      inner_->Run(context, staged);
      cpu::RunMove(context, out_back_, staged.out,
                   static_cast<std::byte*>(buffers.out) + out_offset);
    }
  }

 private:
  std::unique_ptr<ConvPlan> inner_;
  Move x_in_;
  Move residual_in_;
  Move out_back_;
  // Offsets in the workspace, which starts with x.
  int64_t out_at_;
  int64_t residual_at_;
  int64_t inner_at_;
};

}  // namespace

ConvAlgorithm::Prepare InEitherLayout(ConvAlgorithm::Prepare channels_last) {
  return [prepare = std::move(channels_last)](
             const DeviceContext& dev_ctx, const ConvProblem& problem,
             const ConvWeights& weights) -> std::unique_ptr<ConvPlan> {
    if (problem.channels_last) return prepare(dev_ctx, problem, weights);
    ConvProblem round = problem;
    round.channels_last = true;
    round.batch = ImagesPerRound(problem, ContextCast<OneDNNContext>(dev_ctx).NumThreads(),
                                 weights.filter().nbytes());
    return std::make_unique<ChannelsFirstPlan>(problem, prepare(dev_ctx, round, weights));
  };
}

}  // namespace phi::inline v1::onednn
