#pragma once

#include <numeric>
#include <vector>

#include "phi/kernels/transpose_kernel.h"

namespace phi {

// Copies `x` into `out`, which is dense and in C order unless it has storage of its own already.
// One definition serves every back end.
template <typename T, typename Context>
PHI_API void ContiguousKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  std::vector<int> identity(x.dims().size());
  std::iota(identity.begin(), identity.end(), 0);
  if (out != &x || x.is_contiguous()) return TransposeKernel<T, Context>(dev_ctx, x, identity, out);
  DenseTensor dense;
  TransposeKernel<T, Context>(dev_ctx, x, identity, &dense);
  *out = dense;
}

}  // namespace phi
