#include "phi/kernels/conv/run_conv.h"

#include "phi/core/meta_tensor.h"
#include "phi/kernels/conv/registered_kernels.h"
#include "phi/kernels/conv/select_algorithm.h"

namespace phi::inline v1 {
namespace {

void CheckMatches(const char* name, const DenseTensor& tensor, DataType dtype, const DDim& dims) {
  PADDLE_ENFORCE_EQ(
      tensor.dtype(), dtype,
      errors::InvalidType("conv: %s has dtype %s, but must have %s", name, tensor.dtype(), dtype));
  PADDLE_ENFORCE_EQ(tensor.dims(), dims,
                    errors::InvalidArgument("conv: %s has shape %s, but must have %s", name,
                                            tensor.dims(), dims));
}

// `x` is dense.
void RunPlan(const DeviceContext& dev_ctx, const ConvState& state, const DenseTensor& x,
             const DenseTensor& w, const std::optional<DenseTensor>& bias,
             const std::optional<DenseTensor>& residual, DenseTensor* out) {
  const ConvProblem& problem = state.plan->problem();
  const DDim out_dims = problem.output_dims();
  CheckMatches("x", x, problem.dtype, problem.input_dims());
  PADDLE_ENFORCE_EQ(residual.has_value(), problem.residual != Residual::kNone,
                    errors::InvalidArgument(
                        residual ? "conv: it was prepared with no residual"
                                 : "conv: the options ask for a residual, but none is given"));
  DenseTensor added;
  if (residual) {
    added = DenseConvInput(dev_ctx, "residual", *residual);
    CheckMatches("residual", added, problem.dtype, out_dims);
  }
  PADDLE_ENFORCE_NOT_NULL(out, errors::InvalidArgument("conv: out is null"));
  PADDLE_ENFORCE(out->opaque_layout() == nullptr || !out->is_borrowed(),
                 errors::InvalidArgument("conv: out is borrowed in oneDNN's layout"));
  DenseTensor result = *out;
  MetaTensor(&result).SetOutput("conv", problem.dtype, out_dims, problem.layout());
  dev_ctx.Alloc(&result, problem.dtype);

  const bool in_place = result.data() == added.data() && state.plan->adds_in_place();
  const bool direct = IsDenseArray(result) && !result.MayOverlap(x) &&
                      (in_place || !result.MayOverlap(added)) && !result.MayOverlap(w) &&
                      !(bias && result.MayOverlap(*bias));
  DenseTensor target = direct ? result : DenseTensor(problem.dtype, out_dims);
  ConvBuffers buffers{x.data(), added.data(), dev_ctx.Alloc(&target, problem.dtype),
                      state.workspace};
  std::shared_ptr<void> own_workspace;
  if (buffers.workspace == nullptr && state.plan->workspace_bytes() > 0) {
    own_workspace = dev_ctx.AllocBytes(state.plan->workspace_bytes());
    buffers.workspace = own_workspace.get();
  }
  state.plan->Run(dev_ctx, buffers);
  if (!direct) CopyConvTensor(dev_ctx, target, &result);
  *out = result;
}

}  // namespace

void RunConv(const DeviceContext& dev_ctx, const DenseTensor& x, const DenseTensor& w,
             const std::optional<DenseTensor>& bias, const std::optional<DenseTensor>& residual,
             const ConvOptions& options, const ConvState& state, DenseTensor* out) {
  const DenseTensor input = DenseConvInput(dev_ctx, "x", x);
  if (state.plan != nullptr) return RunPlan(dev_ctx, state, input, w, bias, residual, out);

  const ConvWeights weights(dev_ctx, w, bias, options);
  const ConvProblem problem = ConvInferMeta(input, weights.w(), weights.bias(), options);
  const std::unique_ptr<ConvPlan> plan = PrepareConv(
      dev_ctx, SelectConvAlgorithm(dev_ctx, problem, options.algorithm, WeightUse::kOnce), problem,
      weights);
  RunPlan(dev_ctx, {.plan = plan.get()}, input, w, bias, residual, out);
}

}  // namespace phi::inline v1
