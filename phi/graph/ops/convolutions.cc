// Operators that slide a window.

#include <algorithm>

#include "phi/core/integer_math.h"
#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {
namespace {

Dims Spatial(const Dims& dims) {
  PADDLE_ENFORCE(Rank(dims) >= 3 && Rank(dims) <= 5,
                 errors::Unimplemented("shape %s must have 1 to 3 spatial axes", ToString(dims)));
  return {dims.begin() + 2, dims.end()};
}

WindowOptions WindowOf(const Op& op) {
  WindowOptions window{op.Ints("strides", Dims()), {}, op.Ints("dilations", Dims())};
  const size_t rank = Spatial(op.dims()).size();
  const Dims pads = op.Ints("pads", Dims(2 * rank));
  PADDLE_ENFORCE_EQ(pads.size(), 2 * rank,
                    errors::InvalidArgument("pads has %d values, but there are %d spatial axes",
                                            pads.size(), rank));
  for (size_t axis = 0; axis < rank; ++axis) {
    window.paddings.insert(window.paddings.end(), {pads[axis], pads[rank + axis]});
  }
  const std::string mode = op.String("auto_pad", "NOTSET");
  if (mode == "VALID") window.padding_mode = PaddingMode::kValid;
  if (mode == "SAME_UPPER") window.padding_mode = PaddingMode::kSame;
  if (mode == "SAME_LOWER") window.padding_mode = PaddingMode::kSameLower;
  PADDLE_ENFORCE(window.padding_mode == PaddingMode::kExplicit || pads == Dims(2 * rank),
                 errors::InvalidArgument("pads and auto_pad=%s are both given", mode));
  return window;
}

Dims WithExtents(const Op& op, int64_t channels, const std::vector<WindowAxis>& window,
                 int64_t WindowAxis::* extent) {
  Dims dims{op.dims()[0], channels};
  for (const WindowAxis& axis : window) dims.push_back(axis.*extent);
  return dims;
}

void CheckKernelAndBias(const Op& op, int64_t channels) {
  const Dims kernel = Spatial(op.dims(1));
  PADDLE_ENFORCE(op.Ints("kernel_shape", kernel) == kernel,
                 errors::InvalidArgument("kernel_shape does not match weights of shape %s",
                                         ToString(op.dims(1))));
  PADDLE_ENFORCE(!op.HasInput(2) || op.dims(2) == Dims{channels},
                 errors::InvalidArgument("the bias has shape %s, but there are %d output channels",
                                         ToString(op.dims(2)), channels));
}

Shapes InferConv(const Op& op) {
  const DDim dims = ConvOutputShape(op.dims(), op.dims(1), {WindowOf(op), op.Int("group", 1)});
  CheckKernelAndBias(op, dims[1]);
  return {vectorize(dims)};
}

bool IsChannelsLast(const Lowering& op) { return op.order().back() == 1; }

void LowerConv(const Lowering& op) {
  const View residual = op.ResidualIn();
  const Convolution convolution{op.In().Permuted(op.order()),
                                op.In(1),
                                op.dims(1),
                                op.In(2),
                                residual ? residual.Permuted(op.order()) : residual,
                                {.window = WindowOf(op),
                                 .groups = op.Int("group", 1),
                                 .layout = IsChannelsLast(op) ? DataLayout::NHWC : DataLayout::NCHW,
                                 .activation = op.node().activation,
                                 .residual = op.node().residual}};
  op.SetOut(op.state().convolutions.Emit(&op.program(), convolution).Unpermuted(op.order()));
}

// The window of the convolution that this is the transpose of: its input is our result.
std::vector<WindowAxis> TransposedWindow(const Op& op) {
  const Dims extents = Spatial(op.dims());
  const WindowOptions options = WindowOf(op);
  WindowOptions always_fits = options;
  always_fits.padding_mode = PaddingMode::kSame;
  std::vector<WindowAxis> window = InferWindow("window", extents, Spatial(op.dims(1)), always_fits);

  const Dims extra = op.Ints("output_padding", Dims(extents.size()));
  Dims wanted = op.Ints("output_shape", Dims());
  if (Rank(wanted) == op.rank()) wanted = Spatial(wanted);
  PADDLE_ENFORCE(
      extra.size() == extents.size() && (wanted.empty() || wanted.size() == extents.size()),
      errors::InvalidArgument("output_padding and output_shape must have %d values",
                              extents.size()));
  const bool same =
      options.padding_mode == PaddingMode::kSame || options.padding_mode == PaddingMode::kSameLower;
  for (size_t index = 0; index < window.size(); ++index) {
    constexpr const char* kExtent = "the result's extent";
    WindowAxis& axis = window[index];
    axis.output = extents[index];
    axis.before = options.paddings[2 * index];
    axis.after = options.paddings[2 * index + 1];
    const int64_t strided = CheckedMul(axis.output, axis.stride, kExtent);
    const int64_t full =
        CheckedAdd(CheckedAdd(strided - axis.stride, axis.span(), kExtent), extra[index], kExtent);
    axis.input = !wanted.empty() ? wanted[index]
                 : same          ? strided
                                 : CheckedAdd(full - axis.before, -axis.after, kExtent);
    PADDLE_ENFORCE(axis.input > 0 && extra[index] >= 0,
                   errors::InvalidArgument("the paddings leave extent %d on spatial axis %d",
                                           axis.input, index));
    if (wanted.empty() && !same) continue;
    const int64_t cropped = std::max<int64_t>(full - axis.input, 0);
    axis.before = options.padding_mode == PaddingMode::kSame ? cropped / 2 : cropped - cropped / 2;
  }
  return window;
}

Shapes InferConvTranspose(const Op& op) {
  const std::vector<WindowAxis> window = TransposedWindow(op);
  const int64_t groups = op.Int("group", 1);
  PADDLE_ENFORCE(groups > 0 && op.dims()[1] == op.dims(1)[0] && op.dims()[1] % groups == 0,
                 errors::InvalidArgument("weights of shape %s in %d groups do not fit shape %s",
                                         ToString(op.dims(1)), groups, ToString(op.dims())));
  const int64_t channels = CheckedMul(op.dims(1)[1], groups, "the number of channels");
  CheckKernelAndBias(op, channels);
  return {WithExtents(op, channels, window, &WindowAxis::input)};
}

// A kernel lists the offset of each tap of each window.
Call WindowCall(std::string_view kernel, const std::vector<WindowAxis>& window) {
  Call call{kernel, {}, {window}};
  call.element_cost = sizeof(int64_t);
  for (const WindowAxis& axis : window) call.element_cost *= axis.kernel;
  return call;
}

// One matrix product gives what each pixel adds under each tap; col2im adds those up.
void LowerConvTranspose(const Lowering& op) {
  ProgramBuilder& program = op.program();
  const Order order = ChannelsLast(op.rank());
  const int64_t batch = op.dims()[0];
  const int64_t pixels = Product(Spatial(op.dims()));
  const int64_t taps = Product(Spatial(op.dims(1)));
  const int64_t groups = op.Int("group", 1);
  const int64_t inputs = op.dims()[1] / groups;
  const int64_t outputs = op.dims(1)[1];
  const Convolution product{
      .x = program.Dense(op.In().Permuted(order)).Reshaped({batch, pixels, groups * inputs}),
      .w = program.Reshape(op.In(1), {groups, inputs, outputs, taps}).Permuted({0, 3, 2, 1}),
      .w_dims = {groups * taps * outputs, inputs, 1},
      .options = {.groups = groups, .layout = DataLayout::NHWC}};
  const View columns = op.state().convolutions.Emit(&program, product);
  Call call = WindowCall("col2im", TransposedWindow(op));
  call.inputs = {columns.Reshaped({batch, pixels, groups, taps, outputs}), op.In(2)};
  op.SetOut(program.Compute(call, Permuted(op.out_dims(), order)).Unpermuted(order));
}

std::vector<WindowAxis> PoolWindow(const Op& op) {
  return InferWindow("pool", Spatial(op.dims()), op.Ints("kernel_shape"), WindowOf(op),
                     op.Int("ceil_mode", 0) != 0 ? Rounding::kCeil : Rounding::kFloor);
}

Shapes InferPool(const Op& op) {
  const std::vector<WindowAxis> window = PoolWindow(op);
  return {2, WithExtents(op, op.dims()[1], window, &WindowAxis::output)};
}

// With channels first, each of them is an image of its own.
View PoolPlanes(const Lowering& op, Call call, DataType dtype) {
  const auto as_planes = [](Dims dims) {
    dims[1] *= dims[0];
    dims.erase(dims.begin());
    dims.push_back(1);
    return dims;
  };
  call.inputs = {op.program().Dense(op.In()).Reshaped(as_planes(op.dims()))};
  return op.program().Compute(call, as_planes(op.out_dims()), dtype).Reshaped(op.out_dims());
}

View Pool(const Lowering& op, Call call) {
  if (!IsChannelsLast(op)) return PoolPlanes(op, std::move(call), DataType::FLOAT32);
  call.inputs = {op.In().Permuted(op.order())};
  return op.program().Compute(call, Permuted(op.out_dims(), op.order())).Unpermuted(op.order());
}

std::vector<DataType> CheckMaxPool(const Op& /*op*/) {
  return {DataType::FLOAT32, DataType::INT64};
}

void LowerMaxPool(const Lowering& op) {
  op.SetOut(Pool(op, WindowCall("max_pool", PoolWindow(op))));
  if (!op.HasOutput(1)) return;
  Call call = WindowCall("max_pool_indices", PoolWindow(op));
  call.attributes.emplace_back(op.Int("storage_order", 0) != 0);
  op.SetOut(1, PoolPlanes(op, call, DataType::INT64));
}

void LowerAveragePool(const Lowering& op) {
  Call call = WindowCall("average_pool", PoolWindow(op));
  call.attributes.emplace_back(op.Int("count_include_pad", 0) != 0);
  op.SetOut(Pool(op, call));
}

#define PHI_WINDOW \
  "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER kernel_shape pads strides dilations "

constexpr OpInfo kOps[] = {
    {"Conv",
     {2, 3},
     Types::kFloat,
     LayoutRule::kChannelsLast,
     InferConv,
     LowerConv,
     "",
     PHI_WINDOW "group"},
    {"ConvTranspose",
     {2, 3},
     Types::kFloat,
     LayoutRule::kChannelsLast,
     InferConvTranspose,
     LowerConvTranspose,
     "",
     PHI_WINDOW "group output_padding output_shape"},
    {"MaxPool",
     {1, 1, 2},
     Types::kFloat,
     LayoutRule::kChannelsLast,
     InferPool,
     LowerMaxPool,
     "",
     PHI_WINDOW "ceil_mode=0|1 storage_order=0|1",
     0,
     CheckMaxPool},
    {"AveragePool",
     {1, 1},
     Types::kFloat,
     LayoutRule::kChannelsLast,
     InferPool,
     LowerAveragePool,
     "",
     PHI_WINDOW "ceil_mode=0|1 count_include_pad=0|1"},
};

#undef PHI_WINDOW

}  // namespace

std::span<const OpInfo> ConvolutionOps() { return kOps; }

}  // namespace phi::inline v1::graph
