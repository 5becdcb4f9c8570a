#pragma once

#include "phi/core/dense_tensor.h"
#include "phi/core/device_context.h"
#include "phi/core/function_ref.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

// Calls a kernel in PaddlePaddle's style, which accepts no views: the shape of `out` is inferred
// for it, and its tensors are dense and separate. With `reads_out` it gets the old values too.
void RunOnDenseTensors(const DeviceContext& dev_ctx, const DenseTensor& x, DenseTensor* out,
                       FunctionRef<void(MetaTensor*)> infer,
                       FunctionRef<void(const DenseTensor&, DenseTensor*)> run,
                       bool reads_out = false);

}  // namespace phi::inline v1
