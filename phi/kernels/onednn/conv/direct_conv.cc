#include "phi/kernels/onednn/conv/direct_conv.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "phi/backends/onednn/primitive.h"
#include "phi/core/lru_cache.h"
#include "phi/kernels/conv/select_algorithm.h"
#include "phi/kernels/cpu/move/run_move.h"
#include "phi/kernels/onednn/blocked_moves.h"
#include "phi/kernels/onednn/conv/clamp_pass.h"

namespace phi::inline v1::onednn {
namespace {

using Desc = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;

constexpr size_t kCachedConvolutions = 256;

Desc ChannelsLast(const ConvProblem& problem, int64_t channels, int64_t WindowAxis::* extent) {
  constexpr Tag kTags[] = {Tag::nwc, Tag::nhwc, Tag::ndhwc};
  DDim dims{problem.batch, channels};
  for (const int64_t length : problem.Spatial(extent)) dims.push_back(length);
  return {vectorize(dims), ToOneDNNDataType(problem.dtype), kTags[problem.spatial_rank - 1]};
}

DDim FilterDims(const ConvProblem& problem) {
  DDim dims;
  if (problem.groups > 1) dims.push_back(problem.groups);
  dims.push_back(problem.out_channels / problem.groups);
  dims.push_back(problem.in_channels / problem.groups);
  for (const int64_t length : problem.Spatial(&WindowAxis::kernel)) dims.push_back(length);
  return dims;
}

void AppendActivation(const Activation& activation, dnnl::post_ops* steps) {
  using Algorithm = dnnl::algorithm;
  switch (activation.kind) {
    case Activation::kNone:
    case Activation::kRelu:  // These three are the clamp pass's.
    case Activation::kClip:
    case Activation::kHardSigmoid:
      return;
    case Activation::kLeakyRelu:
      return steps->append_eltwise(Algorithm::eltwise_relu, activation.alpha, 0);

    case Activation::kSigmoid:
      return steps->append_eltwise(Algorithm::eltwise_logistic, 0, 0);

    case Activation::kSilu:
      return steps->append_eltwise(Algorithm::eltwise_swish, 1, 0);
    case Activation::kHardSwish:
      return steps->append_eltwise(Algorithm::eltwise_hardswish, 1.0F / 6, 0.5F);
    case Activation::kGelu:
      return steps->append_eltwise(Algorithm::eltwise_gelu_erf, 0, 0);
    case Activation::kGeluTanh:
      return steps->append_eltwise(Algorithm::eltwise_gelu_tanh, 0, 0);
    case Activation::kTanh:
      return steps->append_eltwise(Algorithm::eltwise_tanh, 0, 0);
  }
}

dnnl::primitive_desc Describe(const ConvProblem& problem, const dnnl::engine& engine,
                              dnnl::primitive_attr& attributes) {
  const dnnl::memory::data_type type = ToOneDNNDataType(problem.dtype);
  const Desc out = ChannelsLast(problem, problem.out_channels, &WindowAxis::output);
  dnnl::post_ops steps;
  const auto add_residual_at = [&](Residual place) {
    if (problem.residual == place) steps.append_binary(dnnl::algorithm::binary_add, out);
  };
  add_residual_at(Residual::kBeforeActivation);
  AppendActivation(problem.activation, &steps);
  if (!NeedsClampPass(problem.activation)) add_residual_at(Residual::kAfterActivation);
  attributes.set_post_ops(steps);

  dnnl::memory::dims gaps = vectorize(problem.Spatial(&WindowAxis::dilation));
  for (int64_t& gap : gaps) gap -= 1;  // oneDNN counts the holes between taps.
  return dnnl::convolution_forward::primitive_desc(
      engine, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct,
      ChannelsLast(problem, problem.in_channels, &WindowAxis::input),
      Desc(vectorize(FilterDims(problem)), type, Tag::any),
      problem.has_bias ? Desc({problem.out_channels}, type, Tag::a) : Desc(), out,
      vectorize(problem.Spatial(&WindowAxis::stride)), gaps,
      vectorize(problem.Spatial(&WindowAxis::before)),
      vectorize(problem.Spatial(&WindowAxis::after)), attributes, /*allow_empty=*/true);
}

bool HasBfloat16() {
  static const bool has = [] {
    ConvProblem smallest;
    smallest.dtype = DataType::BFLOAT16;
    const dnnl::primitive_desc desc = Primitive::Plan(1, [&](const auto& engine, auto& attributes) {
      return Describe(smallest, engine, attributes);
    });
    return desc && !std::string_view(desc.impl_info_str()).starts_with("ref");
  }();
  return has;
}

std::shared_ptr<const Primitive> CachedPrimitive(const CPUContext& dev_ctx,
                                                 const ConvProblem& problem) {
  static auto* const cache = new LruCache<ConvKey, Primitive, ConvKey::Hash>(kCachedConvolutions);
  return cache->GetOrCreate({dev_ctx, problem}, [&] {
    Primitive primitive(dev_ctx.NumThreads(), [&](const auto& engine, auto& attributes) {
      return Describe(problem, engine, attributes);
    });
    PADDLE_ENFORCE(primitive, errors::Unimplemented("conv: oneDNN cannot run %s", problem));
    return primitive;
  });
}

std::shared_ptr<const void> PackFilter(const CPUContext& dev_ctx, const Desc& format,
                                       const ConvProblem& problem, const DenseTensor& filter) {
  const auto bytes = static_cast<int64_t>(format.get_size());
  std::shared_ptr<void> packed = dev_ctx.AllocBytes(bytes);
  if (bytes > filter.nbytes()) std::memset(packed.get(), 0, bytes);
  for (const Move& move :
       BlockedMoves(format, DenseStrides(FilterDims(problem)), Direction::kFromPlain)) {
    cpu::RunMove(dev_ctx, move, filter.data(), packed.get());
  }
  return packed;
}

class DirectPlan final : public ConvPlan {
 public:
  DirectPlan(const CPUContext& dev_ctx, const ConvProblem& problem, const ConvWeights& weights)
      : ConvPlan(problem),
        primitive_(CachedPrimitive(dev_ctx, problem)),
        bias_(weights.bias_data()) {
    Desc format = primitive_->desc().weights_desc();
    const std::vector<uint8_t> blob = format.get_blob();
    filter_ = weights.Packed({blob.begin(), blob.end()}, [&] {
      return PackFilter(dev_ctx, format, problem, weights.filter());
    });
  }

  int64_t workspace_bytes() const override { return primitive_->scratch_bytes(); }

  void Run(const DeviceContext& dev_ctx, const ConvBuffers& buffers) const override {
    const auto& context = ContextCast<OneDNNContext>(dev_ctx);
    const bool clamps = NeedsClampPass(problem().activation);
    const bool adds_last = problem().residual == Residual::kAfterActivation;
    const int residual_id = DNNL_ARG_ATTR_MULTIPLE_POST_OP(adds_last ? 1 : 0) | DNNL_ARG_SRC_1;
    primitive_->Execute(context,
                        {{DNNL_ARG_SRC, buffers.x},
                         {DNNL_ARG_WEIGHTS, filter_.get()},
                         {DNNL_ARG_BIAS, bias_},
                         {residual_id, clamps && adds_last ? nullptr : buffers.residual},
                         {DNNL_ARG_DST, buffers.out}},
                        buffers.workspace);
    if (clamps) RunClampPass(context, problem(), buffers.residual, buffers.out);
  }

 private:
  std::shared_ptr<const Primitive> primitive_;
  std::shared_ptr<const void> filter_;
  const void* bias_;
};

}  // namespace

bool DirectApplies(const ConvProblem& problem) {
  constexpr int64_t kMostTaps = 4096;  // The code that oneDNN generates grows with them.
  if (problem.taps() > kMostTaps) return false;
  const int64_t most = std::numeric_limits<int32_t>::max() / SizeOf(problem.dtype);
  int64_t padded_image = problem.in_channels;
  for (const WindowAxis& axis : problem.axes) {
    if (std::max(axis.stride, axis.dilation) > most / padded_image) return false;
    padded_image *= axis.before + axis.input + axis.after;
  }
  return std::max(padded_image, problem.out_channels * problem.out_pixels()) <= most &&
         (problem.dtype == DataType::FLOAT32 || HasBfloat16());
}

std::unique_ptr<ConvPlan> PrepareDirect(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                        const ConvWeights& weights) {
  return std::make_unique<DirectPlan>(ContextCast<OneDNNContext>(dev_ctx), problem, weights);
}

}  // namespace phi::inline v1::onednn
