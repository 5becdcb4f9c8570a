#pragma once

#include "phi/core/dense_tensor.h"

// Functions of one element. `x` is dense, and `out` has its dims already and may be `x` itself.
namespace phi {

#define PD_DECLARE_UNARY_KERNEL(name, ...)          \
  template <typename T, typename Context>           \
  PHI_API void name##Kernel(const Context& dev_ctx, \
                            const DenseTensor& x __VA_OPT__(, ) __VA_ARGS__, DenseTensor* out);

PD_DECLARE_UNARY_KERNEL(Sqrt)
PD_DECLARE_UNARY_KERNEL(Erf)
PD_DECLARE_UNARY_KERNEL(Exp)
PD_DECLARE_UNARY_KERNEL(Negative)
PD_DECLARE_UNARY_KERNEL(Ceil)
PD_DECLARE_UNARY_KERNEL(Floor)
PD_DECLARE_UNARY_KERNEL(Relu)
PD_DECLARE_UNARY_KERNEL(Sigmoid)
PD_DECLARE_UNARY_KERNEL(Tanh)
PD_DECLARE_UNARY_KERNEL(HardSwish)
PD_DECLARE_UNARY_KERNEL(Silu)
PD_DECLARE_UNARY_KERNEL(LeakyRelu, float alpha)
PD_DECLARE_UNARY_KERNEL(Gelu, bool approximate)
PD_DECLARE_UNARY_KERNEL(Clip, float min, float max)
PD_DECLARE_UNARY_KERNEL(HardSigmoid, float slope, float offset)

#undef PD_DECLARE_UNARY_KERNEL

}  // namespace phi
