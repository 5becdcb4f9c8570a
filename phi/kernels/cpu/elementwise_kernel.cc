#include "phi/kernels/elementwise_kernel.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/rows/broadcast.h"

namespace phi {
namespace {

int64_t IntegerPow(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? IntegerPow(base, exponent & 1) : 0;
  uint64_t result = 1;
  for (auto square = static_cast<uint64_t>(base); exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 == 1) result *= square;
  }
  return static_cast<int64_t>(result);
}

template <typename T>
T Compute(BinaryOp op, T a, T b) {
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  const auto x = static_cast<Wrapping>(a);
  const auto y = static_cast<Wrapping>(b);
  switch (op) {
    case BinaryOp::kAdd:
      return static_cast<T>(x + y);
    case BinaryOp::kSubtract:
      return static_cast<T>(x - y);
    case BinaryOp::kMultiply:
      return static_cast<T>(x * y);
    case BinaryOp::kDivide:
      PADDLE_ENFORCE(b != 0 || !std::is_integral_v<T>,
                     errors::InvalidArgument("an integer is divided by zero"));
      return b == -1 ? static_cast<T>(-x) : a / b;
    case BinaryOp::kPow:
      if constexpr (std::is_integral_v<T>) return static_cast<T>(IntegerPow(a, b));
      return static_cast<T>(std::pow(a, b));
    case BinaryOp::kMaximum:
      return std::max(a, b);
    case BinaryOp::kMinimum:
      return std::min(a, b);
    case BinaryOp::kPRelu:
      return a < 0 ? static_cast<T>(x * y) : a;
  }
  throw errors::InvalidArgument("unknown binary operation %d", static_cast<int>(op));
}

// Only float32 carries a network's data; the other dtypes compute shapes, and need no vectors.
template <typename T>
void Combine(BinaryOp op, const cpu::Block& block) {
  if (std::is_same_v<T, float> && op != BinaryOp::kPow) {
    return cpu::GetVectorMath().combine(op, block);
  }
  for (int64_t row = 0; row < block.rows; ++row) {
    for (int64_t column = 0; column < block.columns; ++column) {
      const auto load = [&](const cpu::Block::Input& in) {
        return static_cast<const T*>(in.data)[row * in.row_stride + (in.repeats ? 0 : column)];
      };
      static_cast<T*>(block.out)[row * block.out_row_stride + column] =
          Compute(op, load(block.inputs[0]), load(block.inputs[1]));
    }
  }
}

// A second pass over a block that is still in the L1 cache.
void Activate(const Activation& activation, const cpu::Block& block) {
  if (activation.kind == Activation::kNone) return;
  const int64_t joined = block.out_row_stride == block.columns ? block.rows : 1;
  for (int64_t row = 0; row < block.rows; row += joined) {
    float* data = static_cast<float*>(block.out) + row * block.out_row_stride;
    cpu::GetVectorMath().activate(activation, data, joined * block.columns, data);
  }
}

template <typename T>
void RunBinary(const CPUContext& dev_ctx, const DenseTensor& x, const DenseTensor& y, BinaryOp op,
               DenseTensor* out) {
  cpu::ForEachBlock(dev_ctx, {&x, &y}, out,
                    [&](const cpu::Block& block) { Combine<T>(op, block); });
}

}  // namespace

template <typename T, typename Context>
void FusedElementwiseKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& y,
                            BinaryOp op, const Activation& activation, DenseTensor* out) {
  cpu::ForEachBlock(dev_ctx, {&x, &y}, out, [&](const cpu::Block& block) {
    Combine<T>(op, block);
    Activate(activation, block);
  });
}

template <typename T, typename Context>
void AffineKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& scale,
                  const DenseTensor& shift, const Activation& activation, DenseTensor* out) {
  cpu::ForEachBlock(dev_ctx, {&x, &scale, &shift}, out, [&](const cpu::Block& block) {
    const bool is_relu = activation.kind == Activation::kRelu;
    cpu::GetVectorMath().multiply_add(block, is_relu ? 0 : -std::numeric_limits<float>::infinity());
    if (!is_relu) Activate(activation, block);
  });
}

}  // namespace phi

#define PD_BINARY_KERNEL(key, name, op, ...)                                                 \
  template <typename T, typename Context>                                                    \
  void phi::name##Kernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& y, \
                         DenseTensor* out) {                                                 \
    RunBinary<T>(dev_ctx, x, y, BinaryOp::op, out);                                          \
  }                                                                                          \
  PD_REGISTER_KERNEL(key, CPU, ALL_LAYOUT, phi::name##Kernel, __VA_ARGS__) {                 \
    kernel->AcceptViews();                                                                   \
  }

PD_BINARY_KERNEL(add, Add, kAdd, float, double, int32_t, int64_t)
PD_BINARY_KERNEL(subtract, Subtract, kSubtract, float, double, int32_t, int64_t)
PD_BINARY_KERNEL(multiply, Multiply, kMultiply, float, double, int32_t, int64_t)
PD_BINARY_KERNEL(divide, Divide, kDivide, float, double, int32_t, int64_t)
PD_BINARY_KERNEL(elementwise_pow, ElementwisePow, kPow, float, double, int32_t, int64_t)
PD_BINARY_KERNEL(maximum, Maximum, kMaximum, float, double, int32_t, int64_t)
PD_BINARY_KERNEL(minimum, Minimum, kMinimum, float, double, int32_t, int64_t)
PD_BINARY_KERNEL(prelu, PRelu, kPRelu, float)

PD_REGISTER_KERNEL(fused_elementwise, CPU, ALL_LAYOUT, phi::FusedElementwiseKernel, float) {
  kernel->AcceptViews();
}
PD_REGISTER_KERNEL(affine, CPU, ALL_LAYOUT, phi::AffineKernel, float) { kernel->AcceptViews(); }
