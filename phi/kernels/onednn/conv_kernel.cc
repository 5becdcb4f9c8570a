#include "phi/kernels/conv_kernel.h"

#include "phi/backends/onednn/onednn_context.h"
#include "phi/core/kernel_registry.h"
#include "phi/kernels/onednn/conv/channels_first.h"
#include "phi/kernels/onednn/conv/direct_conv.h"

namespace phi {

template <typename T, typename Context>
void ConvAlgorithmsKernel(const Context& /*dev_ctx*/, const ConvProblem& /*problem*/,
                          WeightUse /*weight_use*/, std::vector<ConvAlgorithm>* algorithms) {
  algorithms->push_back({"direct", onednn::InEitherLayout(onednn::PrepareDirect)});
}

}  // namespace phi

PD_REGISTER_CONV_KERNELS(OneDNN, ONEDNN, float, phi::bfloat16)
