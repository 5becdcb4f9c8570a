#pragma once

#include <vector>

#include "phi/infermeta/transpose.h"
#include "phi/kernels/transpose_kernel.h"

namespace phi {

// Undoes the transpose by `axis`. One definition serves every back end.
template <typename T, typename Context>
PHI_API void TransposeGradKernel(const Context& dev_ctx, const DenseTensor& out_grad,
                                 const std::vector<int>& axis, DenseTensor* x_grad) {
  const Permutation perm = CheckPermutation(axis, out_grad.dims().size());
  TransposeKernel<T, Context>(dev_ctx, out_grad, InversePermutation(perm), x_grad);
}

}  // namespace phi
