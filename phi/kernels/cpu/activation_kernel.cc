#include "phi/kernels/activation_kernel.h"

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/rows/rows.h"
#include "phi/kernels/cpu/rows/vector_math.h"

namespace phi {
namespace {

void Run(const CPUContext& dev_ctx, const DenseTensor& x, DenseTensor* out,
         FunctionRef<void(const float*, int64_t, float*)> loop) {
  const float* from = x.data<float>();
  float* to = cpu::AllocDense<float>(dev_ctx, x.numel(), out);
  cpu::ParallelRows(dev_ctx, x.numel(), 1, [&](int64_t begin, int64_t end) {
    loop(from + begin, end - begin, to + begin);
  });
}

void Apply(const CPUContext& dev_ctx, const DenseTensor& x, cpu::UnaryOp op, DenseTensor* out) {
  Run(dev_ctx, x, out, [&](const float* from, int64_t size, float* to) {
    cpu::GetVectorMath().map(op, from, size, to);
  });
}

void Apply(const CPUContext& dev_ctx, const DenseTensor& x, const Activation& activation,
           DenseTensor* out) {
  Run(dev_ctx, x, out, [&](const float* from, int64_t size, float* to) {
    cpu::GetVectorMath().activate(activation, from, size, to);
  });
}

}  // namespace
}  // namespace phi

#define PD_UNARY_KERNEL(key, name, function, ...)                                                 \
  template <typename T, typename Context>                                                         \
  void phi::name##Kernel(const Context& dev_ctx, const DenseTensor& x __VA_OPT__(, ) __VA_ARGS__, \
                         DenseTensor* out) {                                                      \
    Apply(dev_ctx, x, function, out);                                                             \
  }                                                                                               \
  PD_REGISTER_KERNEL(key, CPU, ALL_LAYOUT, phi::name##Kernel, float) {}

PD_UNARY_KERNEL(sqrt, Sqrt, cpu::UnaryOp::kSqrt)
PD_UNARY_KERNEL(erf, Erf, cpu::UnaryOp::kErf)
PD_UNARY_KERNEL(exp, Exp, cpu::UnaryOp::kExp)
PD_UNARY_KERNEL(negative, Negative, cpu::UnaryOp::kNegative)
PD_UNARY_KERNEL(ceil, Ceil, cpu::UnaryOp::kCeil)
PD_UNARY_KERNEL(floor, Floor, cpu::UnaryOp::kFloor)
PD_UNARY_KERNEL(relu, Relu, Activation{Activation::kRelu})
PD_UNARY_KERNEL(sigmoid, Sigmoid, Activation{Activation::kSigmoid})
PD_UNARY_KERNEL(tanh, Tanh, Activation{Activation::kTanh})
PD_UNARY_KERNEL(hardswish, HardSwish, Activation{Activation::kHardSwish})
PD_UNARY_KERNEL(silu, Silu, Activation{Activation::kSilu})
PD_UNARY_KERNEL(leaky_relu, LeakyRelu, (Activation{Activation::kLeakyRelu, alpha}), float alpha)
PD_UNARY_KERNEL(gelu, Gelu, Activation{approximate ? Activation::kGeluTanh : Activation::kGelu},
                bool approximate)
PD_UNARY_KERNEL(clip, Clip, (Activation{Activation::kClip, min, max}), float min, float max)
PD_UNARY_KERNEL(hardsigmoid, HardSigmoid, (Activation{Activation::kHardSigmoid, slope, offset}),
                float slope, float offset)
