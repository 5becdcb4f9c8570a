#include "phi/kernels/onednn/conv/widened_conv.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/backends/onednn/onednn_context.h"
#include "phi/core/integer_math.h"

namespace phi::inline v1::onednn {
namespace {

constexpr int64_t kValuesPerTask = 1 << 15;

float Widen(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

// To nearest even. Rounding a NaN's payload could carry into its sign.
uint16_t Narrow(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return (std::isnan(value) ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

template <typename To, typename From, To (*kConvert)(From)>
void Convert(const CPUContext& dev_ctx, const void* from, int64_t count, void* to) {
  dev_ctx.ParallelFor(CeilDiv(count, kValuesPerTask), [=](int64_t task, int) {
    const int64_t end = std::min(count, (task + 1) * kValuesPerTask);
    for (int64_t i = task * kValuesPerTask; i < end; ++i) {
      static_cast<To*>(to)[i] = kConvert(static_cast<const From*>(from)[i]);
    }
  });
}

constexpr auto kWidenAll = Convert<float, uint16_t, Widen>;
constexpr auto kNarrowAll = Convert<uint16_t, float, Narrow>;

DenseTensor WideCopy(const CPUContext& dev_ctx, const DenseTensor& narrow) {
  DenseTensor wide(DataType::FLOAT32, narrow.dims());
  kWidenAll(dev_ctx, narrow.data(), narrow.numel(), dev_ctx.Alloc<float>(&wide));
  return wide;
}

class WidenedPlan final : public ConvPlan {
 public:
  WidenedPlan(const CPUContext& dev_ctx, const ConvProblem& problem, const ConvWeights& weights,
              const ConvAlgorithm::Prepare& prepare)
      : ConvPlan(problem),
        inputs_(product(problem.input_dims())),
        outputs_(product(problem.output_dims())) {
    weights_ = std::static_pointer_cast<const ConvWeights>(weights.Packed("widened", [&] {
      std::optional<DenseTensor> bias;
      if (weights.bias()) bias = WideCopy(dev_ctx, *weights.bias());
      return std::make_shared<ConvWeights>(dev_ctx, WideCopy(dev_ctx, weights.filter()), bias,
                                           ConvOptions());
    }));
    ConvProblem wide = problem;
    wide.dtype = DataType::FLOAT32;
    inner_ = prepare(dev_ctx, wide, *weights_);
    const int64_t out_bytes = RoundUp(outputs_ * sizeof(float), cpu::kCacheLine);
    out_at_ = RoundUp(inputs_ * sizeof(float), cpu::kCacheLine);
    residual_at_ = out_at_ + out_bytes;
    inner_at_ = residual_at_ + (problem.residual != Residual::kNone ? out_bytes : 0);
  }

  int64_t workspace_bytes() const override { return inner_at_ + inner_->workspace_bytes(); }

  void Run(const DeviceContext& dev_ctx, const ConvBuffers& buffers) const override {
    const auto& context = ContextCast<OneDNNContext>(dev_ctx);
    auto* const workspace = static_cast<std::byte*>(buffers.workspace);
    void* const residual = buffers.residual != nullptr ? workspace + residual_at_ : nullptr;
    kWidenAll(context, buffers.x, inputs_, workspace);
    if (residual != nullptr) kWidenAll(context, buffers.residual, outputs_, residual);
    inner_->Run(context, {workspace, residual, workspace + out_at_, workspace + inner_at_});
    kNarrowAll(context, workspace + out_at_, outputs_, buffers.out);
  }

 private:
  std::shared_ptr<const ConvWeights> weights_;
  std::unique_ptr<ConvPlan> inner_;
  int64_t inputs_;
  int64_t outputs_;
  // Offsets in the workspace, which starts with x.
  int64_t out_at_;
  int64_t residual_at_;
  int64_t inner_at_;
};

}  // namespace

ConvAlgorithm::Prepare Widened(ConvAlgorithm::Prepare float32) {
  return [prepare = std::move(float32)](const DeviceContext& dev_ctx, const ConvProblem& problem,
                                        const ConvWeights& weights) {
    return std::make_unique<WidenedPlan>(ContextCast<OneDNNContext>(dev_ctx), problem, weights,
                                         prepare);
  };
}

}  // namespace phi::inline v1::onednn
