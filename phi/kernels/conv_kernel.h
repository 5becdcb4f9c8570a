#pragma once

#include <optional>
#include <vector>

#include "phi/kernels/conv/run_conv.h"

namespace phi {

// Registered as conv2d, which serves one spatial axis too, and conv3d. It takes any strides, infers
// `out`'s shape, and allocates it if it has no storage. One definition serves every back end; a
// kernel that replaces it may ignore `state`.
template <typename T, typename Context>
PHI_API void ConvKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& w,
                        const std::optional<DenseTensor>& bias,
                        const std::optional<DenseTensor>& residual, const ConvOptions& options,
                        const ConvState& state, DenseTensor* out) {
  RunConv(dev_ctx, x, w, bias, residual, options, state, out);
}

// Registered as conv_algorithms, and all that a back end has to write: appends the algorithms that
// can run `problem`, the heuristic's choice first. The order may depend on nothing but the
// arguments and the machine.
template <typename T, typename Context>
PHI_API void ConvAlgorithmsKernel(const Context& dev_ctx, const ConvProblem& problem,
                                  WeightUse weight_use, std::vector<ConvAlgorithm>* algorithms);

}  // namespace phi

// Registers the three kernels of a back end that defines ConvAlgorithmsKernel.
#define PD_REGISTER_CONV_KERNELS(backend, layout, ...)                                             \
  PD_REGISTER_KERNEL(conv_algorithms, backend, layout, phi::ConvAlgorithmsKernel, __VA_ARGS__) {}  \
  PD_REGISTER_KERNEL(conv2d, backend, layout, phi::ConvKernel, __VA_ARGS__) {                      \
    kernel->AcceptViews();                                                                         \
  }                                                                                                \
  PD_DEFINE_REGISTRAR(conv3d, backend, layout,                                                     \
                      PD_FOR_EACH(PD_ADD_TYPED_KERNEL, (phi::ConvKernel, backend), __VA_ARGS__)) { \
    kernel->AcceptViews();                                                                         \
  }
