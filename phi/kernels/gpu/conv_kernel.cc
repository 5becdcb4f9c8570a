#include "phi/kernels/conv_kernel.h"

#include <algorithm>

#include "phi/backends/gpu/stream_fence.h"
#include "phi/core/kernel_registry.h"
#include "phi/kernels/gpu/conv/cudnn_conv.h"
#include "phi/kernels/gpu/conv/launch_conv.h"

namespace phi {
namespace {

using gpu::ConvMethod;

class OwnPlan final : public ConvPlan {
 public:
  OwnPlan(const GPUContext& dev_ctx, const ConvProblem& problem, const ConvWeights& weights,
          ConvMethod method)
      : ConvPlan(problem),
        method_(method),
        filter_(gpu::PackFilter(dev_ctx, problem, weights, {2, 1, 0})),
        bias_(weights.bias_data()),
        fence_(dev_ctx) {}

  int64_t workspace_bytes() const override { return 0; }

  void Run(const DeviceContext& context, const ConvBuffers& buffers) const override {
    const auto& dev_ctx = ContextCast<GPUContext>(context);
    gpu::CheckAligned(problem(), buffers, bias_);
    gpu::LaunchConv(dev_ctx, problem(), method_, filter_.get(), bias_, buffers);
    fence_.Cover(dev_ctx);
  }

 private:
  ConvMethod method_;
  std::shared_ptr<const void> filter_;
  const void* bias_;
  gpu::StreamFence fence_;
};

void ListAlgorithms(const GPUContext& dev_ctx, const ConvProblem& problem,
                    std::vector<ConvAlgorithm>* algorithms) {
  PADDLE_ENFORCE(gpu::FitsIndices(problem),
                 errors::Unimplemented("conv: on the GPU, one image has fewer than 2^31 pixels and "
                                       "results, unlike %s",
                                       problem));
  const auto add = [&](const char* name, ConvMethod method) {
    algorithms->push_back({name, [method](const DeviceContext& context, const ConvProblem& conv,
                                          const ConvWeights& weights) {
                             return std::make_unique<OwnPlan>(ContextCast<GPUContext>(context),
                                                              conv, weights, method);
                           }});
  };
  // A tile's columns are a group's outputs: with few of them, it multiplies mostly zeros.
  const int64_t outputs = problem.out_channels / problem.groups;
  if (outputs < 8) add("direct", ConvMethod::kDirect);
  const auto blocks = [&](ConvMethod method) {
    return gpu::CountBlocks(problem, method, problem.batch);
  };
  // The large tile needs half the loads for each product, if it fills the device and wastes little.
  const bool large_first = blocks(ConvMethod::kGemm128) >= dev_ctx.info().multiprocessors &&
                           7 * blocks(ConvMethod::kGemm128) <= 2 * blocks(ConvMethod::kGemm64);
  if (large_first) add("implicit_gemm_128", ConvMethod::kGemm128);
  if (outputs >= 4) add("implicit_gemm_64", ConvMethod::kGemm64);
  if (!large_first && outputs > 64) add("implicit_gemm_128", ConvMethod::kGemm128);
  if (outputs >= 8 && outputs <= 32) add("direct", ConvMethod::kDirect);
#if defined(PHI_WITH_CUDNN)
  gpu::AddCudnnAlgorithms(dev_ctx, problem, algorithms);
#endif
}

}  // namespace

template <typename T, typename Context>
void ConvAlgorithmsKernel(const Context& dev_ctx, const ConvProblem& problem,
                          WeightUse /*weight_use*/, std::vector<ConvAlgorithm>* algorithms) {
  ListAlgorithms(dev_ctx, problem, algorithms);
}

}  // namespace phi

PD_REGISTER_CONV_KERNELS(GPU, ALL_LAYOUT, float, phi::float16, phi::bfloat16)
