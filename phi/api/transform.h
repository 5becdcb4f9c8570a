#pragma once

#include "phi/core/device_context.h"
#include "phi/infermeta/transform.h"

namespace phi::inline v1 {

// Changes the layout of `x`, and casts and scales it in the same pass:
//
//   Transform(image, {.src = "NHWC", .dst = "NCHW", .alpha = {1 / 255.0},
//                     .dtype = DataType::FLOAT32, .channel_order = {2, 1, 0}});
PHI_API DenseTensor Transform(const DenseTensor& x, const TransformOptions& options);

// Runs on the context's back end, under Transpose's rules for `out`. On an error `out` is as it
// was.
PHI_API void Transform(const DeviceContext& dev_ctx, const DenseTensor& x,
                       const TransformOptions& options, DenseTensor* out);

// A copy of `x`, taken from the layout of its tag into `dst_layout`. Either may be ONEDNN.
PHI_API DenseTensor TransferLayout(const DenseTensor& x, DataLayout dst_layout);
PHI_API void TransferLayout(const DeviceContext& dev_ctx, const DenseTensor& x,
                            DataLayout dst_layout, DenseTensor* out);

}  // namespace phi::inline v1
