// A plug-in: one new kernel, and a replacement for the CPU's transpose of int16.
#include <cstdio>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/kernel_registry.h"
#include "phi/infermeta/transpose.h"

namespace my {

template <typename T, typename Context>
void NegateKernel(const Context& dev_ctx, const phi::DenseTensor& x, phi::DenseTensor* out) {
  out->Resize(x.dims());
  T* result = dev_ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) result[i] = -x.data<T>()[i];
}

// As in PaddlePaddle, `x` is dense and `out` has its shape already.
template <typename T, typename Context>
void TransposeKernel(const Context& dev_ctx, const phi::DenseTensor& x,
                     const std::vector<int>& axis, phi::DenseTensor* out) {
  std::printf("my_kernels: transposing %ld elements\n", x.numel());
  std::fflush(stdout);
  const int rank = x.dims().size();
  const phi::DDim strides = phi::Permute(x.strides(), phi::CheckPermutation(axis, rank));
  T* result = dev_ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) {
    int64_t source = 0;
    for (int64_t rest = i, d = rank - 1; d >= 0; rest /= out->dims()[d--]) {
      source += rest % out->dims()[d] * strides[d];
    }
    result[i] = x.data<T>()[source];
  }
}

}  // namespace my

PD_REGISTER_KERNEL(negate, CPU, ALL_LAYOUT, my::NegateKernel, float, double) {}

PD_REGISTER_KERNEL(transpose, CPU, ALL_LAYOUT, my::TransposeKernel, int16_t) {
  kernel->AllowOverride();
}
