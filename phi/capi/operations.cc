#include <algorithm>
#include <span>

#include "phi/api/conv.h"
#include "phi/api/dlpack.h"
#include "phi/api/transform_items.h"
#include "phi/capi/boundary.h"
#include "phi/infermeta/transpose.h"

namespace phi::inline v1::capi {
namespace {

static_assert(PHI_MAX_RANK == kMaxRank);

Items ItemsOf(const DLTensor* tensor, const char* name) {
  return FromDLPack(Required(tensor, name));
}

// Types without a DataType cannot be told apart below this layer.
void CheckSameType(const DLTensor& x, const DLTensor& out) {
  PADDLE_ENFORCE(SameType(x.dtype, out.dtype), errors::InvalidType("out's type is not that of x"));
}

template <typename T>
std::span<const T> ListOf(const T* values, int32_t count, const char* name) {
  PADDLE_ENFORCE_GE(count, 0, errors::InvalidArgument("num_%s is negative", name));
  return {count > 0 ? &Required(values, name) : nullptr, static_cast<size_t>(count)};
}

template <typename T>
void AssignIfAny(std::span<const T> values, std::vector<T>* target) {
  if (!values.empty()) target->assign(values.begin(), values.end());
}

TransformOptions Convert(const phi_transform_options& given) {
  TransformOptions options{&Required(given.src, "src"), &Required(given.dst, "dst")};
  AssignIfAny(ListOf(given.alpha, given.num_alpha, "alpha"), &options.alpha);
  AssignIfAny(ListOf(given.shift, given.num_shift, "shift"), &options.shift);
  AssignIfAny(ListOf(given.channel_order, given.num_channel_order, "channel_order"),
              &options.channel_order);
  options.beta = given.beta;
  for (const phi_extent& axis : ListOf(given.extents, given.num_extents, "extents")) {
    options.extents[std::string(1, axis.axis)] = axis.extent;
  }
  return options;
}

ConvOptions Convert(const phi_conv_options* pointer, int rank) {
  const phi_conv_options given = pointer != nullptr ? *pointer : phi_conv_options{};
  const auto or_one = [](int64_t value) { return value != 0 ? value : 1; };
  ConvOptions options;
  WindowOptions& window = options.window;
  for (int axis = 0; axis < std::min(rank - 2, 3); ++axis) {
    window.strides.push_back(or_one(given.strides[axis]));
    window.dilations.push_back(or_one(given.dilations[axis]));
    for (const int64_t padding : given.paddings[axis]) window.paddings.push_back(padding);
  }
  if (given.pad_same != 0) window.padding_mode = PaddingMode::kSame;
  options.groups = or_one(given.groups);
  options.layout = given.channels_last != 0 ? DataLayout::NHWC : DataLayout::NCHW;
  if (given.flip_kernel != 0) options.mode = ConvMode::kConvolution;
  if (given.algorithm != nullptr) options.algorithm = given.algorithm;
  return options;
}

void Store(const DDim& dims, phi_shape* shape) {
  Required(shape, "shape").ndim = dims.size();
  std::ranges::copy(dims, shape->shape);
}

}  // namespace
}  // namespace phi::inline v1::capi

using namespace phi;
using namespace phi::capi;

phi_status phi_transpose(const phi_context* context, const DLTensor* x, const int32_t* perm,
                         const DLTensor* out) {
  return Guard([&] {
    const Items source = ItemsOf(x, "x");
    const Items target = ItemsOf(out, "out");
    CheckSameType(*x, *out);
    TransposeItems(ContextOf(context, source.place), source,
                   perm != nullptr ? std::vector(perm, perm + x->ndim) : ReversedAxes(x->ndim),
                   target);
  });
}

phi_status phi_transform_shape(const DLTensor* x, const phi_transform_options* options,
                               phi_shape* shape) {
  return Guard([&] {
    const TransformOptions all = Convert(Required(options, "options"));
    const TransformOptions layouts{.src = all.src, .dst = all.dst, .extents = all.extents};
    Store(TransformedDims(ItemsOf(x, "x"), layouts), shape);
  });
}

phi_status phi_transform(const phi_context* context, const DLTensor* x,
                         const phi_transform_options* options, const DLTensor* out) {
  return Guard([&] {
    const Items source = ItemsOf(x, "x");
    const Items target = ItemsOf(out, "out");
    if (source.dtype == DataType::UNDEFINED || target.dtype == DataType::UNDEFINED) {
      CheckSameType(*x, *out);
    }
    TransformOptions converted = Convert(Required(options, "options"));
    converted.dtype = target.dtype;
    TransformItems(ContextOf(context, source.place), source, converted, target);
  });
}

phi_status phi_conv_shape(const DLTensor* x, const DLTensor* w, const phi_conv_options* options,
                          phi_shape* shape) {
  return Guard([&] {
    const DDim dims = ItemsOf(x, "x").dims;
    Store(ConvOutputShape(dims, ItemsOf(w, "w").dims, Convert(options, dims.size())), shape);
  });
}

phi_status phi_conv(const phi_context* context, const DLTensor* x, const DLTensor* w,
                    const DLTensor* bias, const phi_conv_options* options, const DLTensor* out) {
  return Guard([&] {
    const DenseTensor input = ItemsOf(x, "x").AsTensor();
    DenseTensor target = ItemsOf(out, "out").AsTensor();
    std::optional<DenseTensor> offsets;
    if (bias != nullptr) offsets = FromDLPack(*bias).AsTensor();
    Convolve(context != nullptr ? ContextOf(context, input.place()) : DefaultConvContext(input),
             input, ItemsOf(w, "w").AsTensor(), offsets, {}, Convert(options, x->ndim), &target);
  });
}
