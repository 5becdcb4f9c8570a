#pragma once

#include "phi/backends/cpu/cpu_context.h"
#include "phi/infermeta/conv.h"

namespace phi::inline v1::onednn {

// oneDNN's ReLU, clip and hard sigmoid turn a NaN into a number, so they follow its convolution as
// a pass of our own.
constexpr bool NeedsClampPass(const Activation& activation) {
  return activation.kind == Activation::kRelu || activation.kind == Activation::kClip ||
         activation.kind == Activation::kHardSigmoid;
}

// Applies the problem's activation to `out`, then any residual that comes after it.
void RunClampPass(const CPUContext& dev_ctx, const ConvProblem& problem, const void* residual,
                  void* out);

}  // namespace phi::inline v1::onednn
