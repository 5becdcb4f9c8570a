#pragma once

#include "phi/core/dense_tensor.h"
#include "phi/infermeta/conv.h"

// Arithmetic with NumPy's broadcasting. `out` has the result's dims already. It may be one of the
// inputs, but must not overlap one in any other way. Integers wrap, and divide towards zero.
namespace phi {

enum class BinaryOp { kAdd, kSubtract, kMultiply, kDivide, kPow, kMaximum, kMinimum, kPRelu };

#define PD_DECLARE_BINARY_KERNEL(name)                                                          \
  template <typename T, typename Context>                                                       \
  PHI_API void name##Kernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& y, \
                            DenseTensor* out);

PD_DECLARE_BINARY_KERNEL(Add)
PD_DECLARE_BINARY_KERNEL(Subtract)
PD_DECLARE_BINARY_KERNEL(Multiply)
PD_DECLARE_BINARY_KERNEL(Divide)
PD_DECLARE_BINARY_KERNEL(ElementwisePow)
PD_DECLARE_BINARY_KERNEL(Maximum)
PD_DECLARE_BINARY_KERNEL(Minimum)
PD_DECLARE_BINARY_KERNEL(PRelu)

#undef PD_DECLARE_BINARY_KERNEL

// activation(x op y), in one pass over memory.
template <typename T, typename Context>
PHI_API void FusedElementwiseKernel(const Context& dev_ctx, const DenseTensor& x,
                                    const DenseTensor& y, BinaryOp op, const Activation& activation,
                                    DenseTensor* out);

// activation(x * scale + shift): what is left of a normalisation once its statistics are known.
template <typename T, typename Context>
PHI_API void AffineKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& scale,
                          const DenseTensor& shift, const Activation& activation, DenseTensor* out);

}  // namespace phi
