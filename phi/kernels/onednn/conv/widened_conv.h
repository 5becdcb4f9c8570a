#pragma once

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1::onednn {

// bfloat16 on any CPU: the tensors are widened to float32, and only the result is rounded.
ConvAlgorithm::Prepare Widened(ConvAlgorithm::Prepare float32);

}  // namespace phi::inline v1::onednn
