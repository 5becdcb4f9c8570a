#include "phi/kernels/conv_kernel.h"

#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/im2col_conv.h"

namespace phi {

template <typename T, typename Context>
void ConvAlgorithmsKernel(const Context& /*dev_ctx*/, const ConvProblem& /*problem*/,
                          WeightUse /*weight_use*/, std::vector<ConvAlgorithm>* algorithms) {
  algorithms->push_back({"im2col", cpu::PrepareIm2col<T>});
}

}  // namespace phi

PD_REGISTER_CONV_KERNELS(CPU, ALL_LAYOUT, float, double)
