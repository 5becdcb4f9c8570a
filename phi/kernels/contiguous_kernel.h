#pragma once

#include <vector>

#include "phi/infermeta/transpose.h"
#include "phi/kernels/transpose_kernel.h"

namespace phi {

// Copies `x` into `out`, which is dense and in C order unless it has storage of its own already.
// One definition serves every back end.
template <typename T, typename Context>
PHI_API void ContiguousKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  const std::vector<int> identity = IdentityAxes(x.dims().size());
  if (out != &x || x.is_contiguous()) return TransposeKernel<T, Context>(dev_ctx, x, identity, out);
  DenseTensor dense;
  TransposeKernel<T, Context>(dev_ctx, x, identity, &dense);
  *out = dense;
}

}  // namespace phi
