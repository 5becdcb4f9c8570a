// Replaces a kernel of a back end that loads on first use, with or without asking to.

#include "phi/backends/onednn/onednn_context.h"
#include "phi/core/kernel_registry.h"

template <typename T, typename Context>
void RefusingKernel(const Context& /*dev_ctx*/, const phi::DenseTensor& /*x*/,
                    const std::vector<int>& /*axis*/, phi::DenseTensor* /*out*/) {
#if defined(PLUGIN_LINKED)
  phi::OneDNNContext::GetEngine();
#endif
  throw phi::errors::External("the plug-in was called");
}

PD_REGISTER_KERNEL(transpose, OneDNN, ONEDNN, RefusingKernel, int8_t) {
#if defined(PLUGIN_OVERRIDING)
  kernel->AllowOverride();
#endif
}
