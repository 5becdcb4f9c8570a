#pragma once

#include <string>
#include <vector>

#include "phi/core/device_context.h"

namespace phi::inline v1 {

// Axis i of the result is axis `perm[i]` of `x`. A new result is dense, in C order, where `x` is.
PHI_API DenseTensor Transpose(const DenseTensor& x, const std::vector<int>& perm);

// Runs on the context's back end. `out` may be empty, or any writable view of the right shape,
// even one that overlaps `x`. Borrowed storage is never reallocated.
PHI_API void Transpose(const DeviceContext& dev_ctx, const DenseTensor& x,
                       const std::vector<int>& perm, DenseTensor* out);

// The gradient of Transpose(x, perm) with respect to x.
PHI_API DenseTensor TransposeGrad(const DenseTensor& out_grad, const std::vector<int>& perm);
PHI_API void TransposeGrad(const DeviceContext& dev_ctx, const DenseTensor& out_grad,
                           const std::vector<int>& perm, DenseTensor* x_grad);

// `x` itself where it is dense and in C order, else a copy that is.
PHI_API DenseTensor Contiguous(const DenseTensor& x);
PHI_API DenseTensor Contiguous(const DeviceContext& dev_ctx, const DenseTensor& x);

// Copies the values of `x` into `out`, under Transpose's rules for `out`.
PHI_API void Copy(const DeviceContext& dev_ctx, const DenseTensor& x, DenseTensor* out);

// How the CPU would transpose a dense tensor of `item_size`-byte items, as text.
PHI_API std::string ExplainTranspose(const DDim& dims, const std::vector<int>& perm,
                                     int64_t item_size);

}  // namespace phi::inline v1
