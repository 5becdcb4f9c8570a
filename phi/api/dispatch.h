#pragma once

#include <string_view>

#include "phi/core/kernel_factory.h"

namespace phi::inline v1 {

// The process-wide context of a back end, with the library's own allocator and threads, and on a
// GPU the default stream.
PHI_API const DeviceContext& DefaultContext(Backend backend, int device = 0);

// The default context that can read `x`: the GPU's, oneDNN's for its layout, else the CPU's.
PHI_API const DeviceContext& DefaultContextFor(const DenseTensor& x);

// The kernel of the context's own back end for `x`. It never falls back to another.
PHI_API const Kernel& SelectKernel(std::string_view name, const DeviceContext& dev_ctx,
                                   const DenseTensor& x);

// Whether plain tensors go to the library's own CPU kernel, and not to a plug-in's.
bool UsesOwnCPUKernel(std::string_view name, const DeviceContext& dev_ctx, DataType dtype);

}  // namespace phi::inline v1
