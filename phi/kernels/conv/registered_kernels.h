#pragma once

#include <string_view>

#include "phi/core/kernel_factory.h"

// What the code that all back ends share needs from the one that it runs on.
namespace phi::inline v1 {

// The kernel of the context's own back end.
const Kernel& SelectConvKernel(std::string_view name, const DeviceContext& dev_ctx, DataType dtype);

// Copies between any strides on the context's place; an `out` with no storage becomes dense.
void CopyConvTensor(const DeviceContext& dev_ctx, const DenseTensor& x, DenseTensor* out);

// The input `name`, checked; a dense and aligned copy of it where it is not so itself.
DenseTensor DenseConvInput(const DeviceContext& dev_ctx, const char* name, const DenseTensor& x);

// Whether algorithms can use the tensor's memory as an array of its dtype.
bool IsDenseArray(const DenseTensor& x);

}  // namespace phi::inline v1
