#pragma once

#include <optional>

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1 {

// What a caller prepared beforehand. With none, the kernel packs the weights for this call alone.
struct ConvState {
  const ConvPlan* plan = nullptr;  // Made for these weights and options.
  void* workspace = nullptr;  // The plan's workspace_bytes(); null takes them from the context.
};

// The body of ConvKernel. On an error `out` is as it was.
PHI_API void RunConv(const DeviceContext& dev_ctx, const DenseTensor& x, const DenseTensor& w,
                     const std::optional<DenseTensor>& bias,
                     const std::optional<DenseTensor>& residual, const ConvOptions& options,
                     const ConvState& state, DenseTensor* out);

}  // namespace phi::inline v1
