// Built once for each way in which a plug-in can be good or bad.

#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/kernel_registry.h"

template <typename T, typename Context>
void ZeroKernel(const Context& dev_ctx, phi::DenseTensor* out) {
  *dev_ctx.template Alloc<T>(out) = T{0};
}

#if defined(PLUGIN_GOOD)
PD_REGISTER_KERNEL(good_zero, CPU, ALL_LAYOUT, ZeroKernel, float) {}
#elif defined(PLUGIN_OVERRIDING)
template <typename T, typename Context>
void RefusingKernel(const Context& /*dev_ctx*/, const phi::DenseTensor& /*x*/,
                    const std::vector<int>& /*axis*/, phi::DenseTensor* /*out*/) {
  throw phi::errors::External("the plug-in was called");
}
PD_REGISTER_KERNEL(transpose, CPU, ALL_LAYOUT, RefusingKernel, int8_t) { kernel->AllowOverride(); }
#elif !defined(PLUGIN_EMPTY)
PD_REGISTER_KERNEL(bad_zero, CPU, ALL_LAYOUT, ZeroKernel, float) {}
PD_REGISTER_KERNEL(transpose, CPU, ALL_LAYOUT, ZeroKernel, double) {
#if defined(PLUGIN_THROWING)
  throw phi::errors::External("the body failed");
#endif
}
#endif
