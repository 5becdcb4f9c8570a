#include "phi/kernels/conv_kernel.h"

#include "phi/backends/onednn/onednn_context.h"
#include "phi/core/kernel_registry.h"
#include "phi/kernels/onednn/conv/heuristic.h"

namespace phi {

template <typename T, typename Context>
void ConvAlgorithmsKernel(const Context& /*dev_ctx*/, const ConvProblem& problem,
                          WeightUse weight_use, std::vector<ConvAlgorithm>* algorithms) {
  const std::vector<ConvAlgorithm> ranked = onednn::RankAlgorithms(problem, weight_use);
  algorithms->append_range(ranked);
}

}  // namespace phi

PD_REGISTER_CONV_KERNELS(OneDNN, ONEDNN, float, phi::bfloat16)
