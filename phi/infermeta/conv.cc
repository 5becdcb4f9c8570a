#include "phi/infermeta/conv.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "phi/core/integer_math.h"
#include "phi/core/lru_cache.h"

namespace phi::inline v1 {
namespace {

constexpr int kLeadingAxes = 2;  // The batch and the channels.

DDim ImageDims(const ConvProblem& problem, int64_t channels, int64_t WindowAxis::* extent) {
  DDim dims{problem.batch};
  if (!problem.channels_last) dims.push_back(channels);
  for (const int64_t length : problem.Spatial(extent)) dims.push_back(length);
  if (problem.channels_last) dims.push_back(channels);
  return dims;
}

DDim KernelOf(const DDim& w_dims) { return {w_dims.begin() + kLeadingAxes, w_dims.end()}; }

ConvProblem InferGeometry(const DDim& x_dims, const DDim& w_dims, bool channels_last,
                          const ConvOptions& options) {
  CheckConvFilter(w_dims, options.groups);
  PADDLE_ENFORCE_EQ(x_dims.size(), w_dims.size(),
                    errors::InvalidArgument("conv: x has shape %s and w %s, but their ranks must "
                                            "be equal",
                                            x_dims, w_dims));
  PADDLE_ENFORCE(
      x_dims[0] >= 0 && *std::min_element(&x_dims[1], x_dims.end()) > 0,
      errors::InvalidArgument("conv: x has shape %s, but only its batch may be empty", x_dims));
  product(x_dims);
  ConvProblem problem;
  problem.channels_last = channels_last;
  problem.batch = x_dims[0];
  problem.in_channels = channels_last ? x_dims.back() : x_dims[1];
  problem.out_channels = w_dims[0];
  problem.groups = options.groups;
  PADDLE_ENFORCE_EQ(
      problem.in_channels % problem.groups, 0,
      errors::InvalidArgument("conv: groups, %d, does not divide the %d channels of x",
                              problem.groups, problem.in_channels));
  PADDLE_ENFORCE_EQ(
      problem.in_channels / problem.groups, w_dims[1],
      errors::InvalidArgument("conv: x has %d channels (%s), but w of shape %s takes %d in each "
                              "group, and groups is %d",
                              problem.in_channels, channels_last ? "its last axis" : "axis 1",
                              w_dims, w_dims[1], problem.groups));

  problem.spatial_rank = x_dims.size() - kLeadingAxes;
  const DDim input(&x_dims[channels_last ? 1 : kLeadingAxes], problem.spatial_rank);
  const std::vector<WindowAxis> window =
      InferWindow("conv", input, KernelOf(w_dims), options.window);
  for (auto [axis, inferred] :
       std::views::zip(std::views::reverse(problem.axes), std::views::reverse(window)))
    axis = inferred;
  // Kernels form offsets into the padding too.
  int64_t padded = problem.in_channels;
  for (const WindowAxis& axis : problem.axes) {
    padded = CheckedMul(padded, axis.before + axis.input + axis.after, "conv: x with its paddings");
  }
  product(problem.output_dims());
  return problem;
}

}  // namespace

DDim ConvProblem::Spatial(int64_t WindowAxis::* value) const {
  DDim values;
  for (size_t axis = axes.size() - spatial_rank; axis < axes.size(); ++axis) {
    values.push_back(axes[axis].*value);
  }
  return values;
}

DDim ConvProblem::input_dims() const { return ImageDims(*this, in_channels, &WindowAxis::input); }

DDim ConvProblem::output_dims() const {
  return ImageDims(*this, out_channels, &WindowAxis::output);
}

DataLayout ConvProblem::layout() const {
  if (spatial_rank == 3) return channels_last ? DataLayout::NDHWC : DataLayout::NCDHW;
  return channels_last ? DataLayout::NHWC : DataLayout::NCHW;
}

size_t ConvProblem::Hash() const {
  size_t hash = activation.kind;
  for (const int64_t value : {batch, in_channels, out_channels, groups}) {
    hash = HashCombine(hash, value);
  }
  for (const WindowAxis& axis : axes) {
    for (const int64_t value : {axis.input, axis.kernel, axis.output}) {
      hash = HashCombine(hash, value);
    }
  }
  return hash;
}

std::ostream& operator<<(std::ostream& os, const ConvProblem& problem) {
  return os << Format("%s %s %s -> %s, kernel %s, strides %s, dilations %s, groups %d",
                      problem.dtype, problem.layout(), problem.input_dims(), problem.output_dims(),
                      problem.Spatial(&WindowAxis::kernel), problem.Spatial(&WindowAxis::stride),
                      problem.Spatial(&WindowAxis::dilation), problem.groups);
}

void CheckConvFilter(const DDim& w_dims, int64_t groups) {
  PADDLE_ENFORCE(w_dims.size() >= 3 && w_dims.size() <= 5 && std::ranges::min(w_dims) > 0,
                 errors::InvalidArgument("conv: w has shape %s, but must be [O, C / groups] and 1 "
                                         "to 3 kernel extents, each at least 1",
                                         w_dims));
  product(w_dims);
  PADDLE_ENFORCE_GE(groups, 1,
                    errors::InvalidArgument("conv: groups must be at least 1, not %d", groups));
  PADDLE_ENFORCE_EQ(w_dims[0] % groups, 0,
                    errors::InvalidArgument("conv: groups, %d, does not divide the %d output "
                                            "channels of w",
                                            groups, w_dims[0]));
}

DDim ConvOutputShape(const DDim& x_dims, const DDim& w_dims, const ConvOptions& options) {
  return InferGeometry(x_dims, w_dims, IsChannelsLast(options.layout), options).output_dims();
}

void CheckConvWeights(const DenseTensor& w, const std::optional<DenseTensor>& bias,
                      const ConvOptions& options) {
  CheckConvFilter(w.dims(), options.groups);
  // The window's options, on an input that every kernel fits.
  const DDim kernel = KernelOf(w.dims());
  const std::vector<int64_t> ample(kernel.size(), std::numeric_limits<int64_t>::max() / 2);
  InferWindow("conv", ample, kernel, options.window);

  const Activation& activation = options.activation;
  PADDLE_ENFORCE(activation.kind != Activation::kClip || activation.alpha <= activation.beta,
                 errors::InvalidArgument("conv: the activation clips to the empty range [%s, %s]",
                                         activation.alpha, activation.beta));
  if (!bias) return;
  PADDLE_ENFORCE_EQ(
      bias->dtype(), w.dtype(),
      errors::InvalidType("conv: bias has dtype %s, but w has %s", bias->dtype(), w.dtype()));
  PADDLE_ENFORCE_EQ(bias->dims(), DDim{w.dims()[0]},
                    errors::InvalidArgument("conv: bias has shape %s, but w has %d output channels",
                                            bias->dims(), w.dims()[0]));
}

ConvProblem ConvInferMeta(const DenseTensor& x, const DenseTensor& w,
                          const std::optional<DenseTensor>& bias, const ConvOptions& options) {
  CheckConvWeights(w, bias, options);
  PADDLE_ENFORCE_EQ(
      x.dtype(), w.dtype(),
      errors::InvalidType("conv: x has dtype %s, but w has %s", x.dtype(), w.dtype()));
  const DataLayout layout = options.layout == DataLayout::ALL_LAYOUT ? x.layout() : options.layout;
  PADDLE_ENFORCE_NE(layout, DataLayout::ONEDNN,
                    errors::InvalidArgument("conv: layout must be channels first or last"));
  ConvProblem problem = InferGeometry(x.dims(), w.dims(), IsChannelsLast(layout), options);
  problem.dtype = x.dtype();
  problem.has_bias = bias.has_value();
  problem.activation = options.activation;
  problem.residual = options.residual;
  if (options.residual != Residual::kNone && options.activation.kind == Activation::kNone) {
    problem.residual = Residual::kBeforeActivation;
  }
  return problem;
}

}  // namespace phi::inline v1
