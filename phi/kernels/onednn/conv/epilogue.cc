#include "phi/kernels/onednn/conv/epilogue.h"

#include "phi/backends/cpu/cpu_info.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/onednn/conv/epilogue.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each target.
#include "phi/kernels/onednn/conv/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::onednn::HWY_NAMESPACE {
namespace {

int64_t CountLanes() { return kLanes; }

template <typename Function>
HWY_INLINE void FinishWith(const OutputBlock block, const float* added, float* out,
                           const Function& function) {
  for (int64_t row = 0; row < block.rows; ++row) {
    const int64_t first = block.offset + row * block.stride;
    math::ForEachVector(block.columns, [&](int64_t column, auto part) HWY_ATTR {
      const int64_t at = first + column;
      const Vector values = function(part.Load(out + at));
      part.Store(added != nullptr ? hn::Add(values, part.Load(added + at)) : values, out + at);
    });
  }
}

void FinishBlock(const Activation& activation, const OutputBlock& block, const float* added,
                 float* out) {
  math::WithActivation(
      activation, [&](const auto& function) HWY_ATTR { FinishWith(block, added, out, function); });
}

}  // namespace
}  // namespace phi::inline v1::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::onednn {

HWY_EXPORT(CountLanes);
HWY_EXPORT(FinishBlock);

int64_t VectorLanes() {
  cpu::ApplyIsaCap();
  return HWY_DYNAMIC_DISPATCH(CountLanes)();
}

Epilogue::Epilogue(const ConvProblem& problem, const void* bias, const void* residual, void* out)
    : out_(static_cast<float*>(out)) {
  fused_.bias = static_cast<const float*>(bias);
  (problem.residual == Residual::kBeforeActivation ? fused_.addend : added_last_) =
      static_cast<const float*>(residual);
  const Activation& activation = problem.activation;
  fused_.clamps = activation.kind == Activation::kRelu || activation.kind == Activation::kClip;
  if (!fused_.clamps) deferred_ = activation;
  if (activation.kind == Activation::kClip) {
    fused_.low = activation.alpha;
    fused_.high = activation.beta;
  }
}

void Epilogue::Finish(const OutputBlock& block) const {
  if (deferred_.kind == Activation::kNone && added_last_ == nullptr) return;
  const OutputBlock one_row{block.offset, 1, block.rows * block.columns, 0};
  HWY_DYNAMIC_DISPATCH(FinishBlock)(deferred_, block.columns == block.stride ? one_row : block,
                                    added_last_, out_);
}

}  // namespace phi::inline v1::onednn
#endif
