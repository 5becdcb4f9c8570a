#include "phi/api/conv.h"

#include "phi/api/dispatch.h"
#include "phi/core/lru_cache.h"
#include "phi/kernels/conv/registered_kernels.h"
#include "phi/kernels/conv/run_conv.h"

namespace phi::inline v1 {
namespace {

constexpr size_t kPreparedShapes = 16;

using ConvFunction = void (*)(const DeviceContext&, const DenseTensor&, const DenseTensor&,
                              const std::optional<DenseTensor>&, const std::optional<DenseTensor>&,
                              const ConvOptions&, const ConvState&, DenseTensor*);

const Kernel& KernelFor(const DeviceContext& dev_ctx, const DenseTensor& w) {
  return SelectConvKernel(w.dims().size() == 5 ? "conv3d" : "conv2d", dev_ctx, w.dtype());
}

ConvOptions PlacingResidual(ConvOptions options, bool given) {
  if (given && options.residual == Residual::kNone) options.residual = Residual::kBeforeActivation;
  return options;
}

// A kernel in PaddlePaddle's style: the shape is inferred for it, and its tensors are dense.
void CallOnDenseTensors(ConvFunction function, const DeviceContext& dev_ctx, const DenseTensor& x,
                        const ConvWeights& weights, std::optional<DenseTensor> residual,
                        const ConvOptions& options, DenseTensor* out) {
  const DenseTensor input = DenseConvInput(dev_ctx, "x", x);
  if (residual) residual = DenseConvInput(dev_ctx, "residual", *residual);
  const ConvProblem problem = ConvInferMeta(input, weights.w(), weights.bias(), options);
  DenseTensor result(problem.dtype, problem.output_dims(), problem.layout());
  function(dev_ctx, input, weights.w(), weights.bias(), residual, options, {}, &result);
  CopyConvTensor(dev_ctx, result, out);
}

DenseTensor OwnCopy(const DeviceContext& dev_ctx, const char* name, const DenseTensor& tensor) {
  dev_ctx.CheckInput("conv", name, tensor);
  DenseTensor copy;
  CopyConvTensor(dev_ctx, tensor, &copy);
  return copy;
}

}  // namespace

const DeviceContext& DefaultConvContext(const DenseTensor& x) {
  const KernelKey key(Backend::ONEDNN, DataLayout::ONEDNN, x.dtype());
  const bool onednn = !x.place().is_gpu() && KernelFactory::Instance().HasKernel("conv2d", key);
  return onednn ? DefaultContext(Backend::ONEDNN) : DefaultContextFor(x);
}

DenseTensor Convolve(const DenseTensor& x, const DenseTensor& w,
                     const std::optional<DenseTensor>& bias, const ConvOptions& options) {
  DenseTensor out;
  Convolve(DefaultConvContext(x), x, w, bias, {}, options, &out);
  return out;
}

void Convolve(const DeviceContext& dev_ctx, const DenseTensor& x, const DenseTensor& w,
              const std::optional<DenseTensor>& bias, const std::optional<DenseTensor>& residual,
              const ConvOptions& given, DenseTensor* out) {
  const ConvOptions options = PlacingResidual(given, residual.has_value());
  PADDLE_ENFORCE_NOT_NULL(out, errors::InvalidArgument("conv: out is null"));
  PADDLE_ENFORCE_EQ(
      x.dtype(), w.dtype(),
      errors::InvalidType("conv: x has dtype %s, but w has %s", x.dtype(), w.dtype()));
  const Kernel& kernel = KernelFor(dev_ctx, w);
  const auto function = kernel.GetVariadicKernelFn<ConvFunction>();
  if (kernel.accepts_views()) return function(dev_ctx, x, w, bias, residual, options, {}, out);
  CallOnDenseTensors(function, dev_ctx, x, ConvWeights(dev_ctx, w, bias, options), residual,
                     options, out);
}

std::vector<ConvTiming> ConvFindAlgo(const DeviceContext& dev_ctx, const DenseTensor& x,
                                     const DenseTensor& w, const ConvOptions& options,
                                     const ConvSearchLimits& limits) {
  const DenseTensor input = DenseConvInput(dev_ctx, "x", x);
  const ConvWeights weights(dev_ctx, w, {}, options);
  return SearchConvAlgorithms(dev_ctx, ConvInferMeta(input, weights.w(), {}, options), input.data(),
                              weights, limits);
}

PreparedConv::PreparedConv(const DeviceContext& dev_ctx, std::shared_ptr<const ConvWeights> weights,
                           const DenseTensor& x, const ConvOptions& options)
    : weights_(std::move(weights)), options_(options), kernel_(&KernelFor(dev_ctx, weights_->w())) {
  const ConvProblem problem = ConvInferMeta(x, weights_->w(), weights_->bias(), options);
  const ConvAlgorithm algorithm =
      SelectConvAlgorithm(dev_ctx, problem, options.algorithm, WeightUse::kRepeated);
  options_.algorithm = algorithm.name;
  options_.layout = problem.layout();
  plan_ = PrepareConv(dev_ctx, algorithm, problem, *weights_);
}

void PreparedConv::Run(const DeviceContext& dev_ctx, const DenseTensor& x,
                       const std::optional<DenseTensor>& residual, DenseTensor* out,
                       void* workspace) const {
  const auto function = kernel_->GetVariadicKernelFn<ConvFunction>();
  if (!kernel_->accepts_views()) {
    return CallOnDenseTensors(function, dev_ctx, x, *weights_, residual, options_, out);
  }
  function(dev_ctx, x, weights_->w(), weights_->bias(), residual, options_,
           {plan_.get(), workspace}, out);
}

struct Conv::Shared {
  const DeviceContext& dev_ctx;
  ConvOptions options;
  std::shared_ptr<const ConvWeights> weights = {};
  LruCache<ConvKey, PreparedConv, ConvKey::Hash> prepared =
      LruCache<ConvKey, PreparedConv, ConvKey::Hash>(kPreparedShapes);
};

Conv::Conv(const DeviceContext& dev_ctx, const DenseTensor& w,
           const std::optional<DenseTensor>& bias, const ConvOptions& options)
    : shared_(new Shared{dev_ctx, options}) {
  std::optional<DenseTensor> own_bias;
  if (bias) own_bias = OwnCopy(dev_ctx, "bias", *bias);
  KernelFor(dev_ctx, w);  // A dtype with no kernel fails here, and not on the first call.
  shared_->weights =
      std::make_shared<ConvWeights>(dev_ctx, OwnCopy(dev_ctx, "w", w), own_bias, options);
  dev_ctx.Wait();  // Calls may come on other streams.
}

std::shared_ptr<const PreparedConv> Conv::Prepare(const DenseTensor& x) const {
  return Prepare(shared_->dev_ctx, x, shared_->options);
}

std::shared_ptr<const PreparedConv> Conv::Prepare(const DeviceContext& dev_ctx,
                                                  const DenseTensor& x,
                                                  const ConvOptions& options) const {
  const std::shared_ptr<const ConvWeights>& weights = shared_->weights;
  const ConvKey key(dev_ctx, ConvInferMeta(x, weights->w(), weights->bias(), options));
  return shared_->prepared.GetOrCreate(key, [&] {
    dev_ctx.CheckInput("conv", "w", weights->w());
    // A GPU frees memory on the stream that allocated it, and a call's stream may not last.
    const DeviceContext& owner = dev_ctx.backend() == Backend::GPU ? shared_->dev_ctx : dev_ctx;
    PreparedConv prepared(owner, weights, x, options);
    owner.Wait();
    return prepared;
  });
}

DenseTensor Conv::operator()(const DenseTensor& x) const {
  DenseTensor out;
  (*this)(shared_->dev_ctx, x, {}, &out);
  return out;
}

void Conv::operator()(const DeviceContext& dev_ctx, const DenseTensor& x,
                      const std::optional<DenseTensor>& residual, DenseTensor* out) const {
  const DenseTensor input = DenseConvInput(dev_ctx, "x", x);
  Prepare(dev_ctx, input, PlacingResidual(shared_->options, residual.has_value()))
      ->Run(dev_ctx, input, residual, out);
}

}  // namespace phi::inline v1
