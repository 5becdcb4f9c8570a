#include "python/src/bindings/conv_options.h"

#include <nanobind/stl/string.h>

#include "python/src/support/arguments.h"

namespace phi::inline v1::python {
namespace {

std::string Upper(nb::handle text) { return nb::cast<std::string>(text.attr("upper")()); }

// One number stands for the same on every spatial axis.
std::vector<int64_t> ToPerAxis(nb::handle values, const char* name, int spatial_rank) {
  if (PySequence_Check(values.ptr()) == 0) {
    return std::vector<int64_t>(spatial_rank, ToInt(values, name));
  }
  const DDim list = ToInts(values, name);
  PADDLE_ENFORCE(!list.empty(), errors::InvalidArgument("conv: %s is empty", name));
  return vectorize(list);
}

DataLayout ToLayout(const Name& layout, int spatial_rank) {
  if (!layout) return DataLayout::NCHW;
  const std::string spatial = std::string("DHW").substr(3 - spatial_rank);
  const std::string given = Upper(nb::cast(*layout));
  if (given == "NC" + spatial) return DataLayout::NCHW;
  PADDLE_ENFORCE_EQ(
      given, "N" + spatial + "C",
      errors::InvalidArgument("conv: layout is '%s', but with %d spatial axes it must "
                              "be NC%s or N%sC",
                              *layout, spatial_rank, spatial, spatial));
  return DataLayout::NHWC;
}

}  // namespace

ConvOptions ToGeometry(const DDim& w_dims, nb::handle strides, nb::handle paddings,
                       nb::handle dilations, nb::handle groups, const Name& layout) {
  ConvOptions options;
  options.groups = ToInt(groups, "groups");
  CheckConvFilter(w_dims, options.groups);
  const int spatial_rank = w_dims.size() - 2;
  options.layout = ToLayout(layout, spatial_rank);
  options.window.strides = ToPerAxis(strides, "strides", spatial_rank);
  options.window.dilations = ToPerAxis(dilations, "dilations", spatial_rank);
  if (!nb::isinstance<nb::str>(paddings)) {
    options.window.paddings = ToPerAxis(paddings, "paddings", spatial_rank);
    return options;
  }
  const std::string mode = Upper(paddings);
  PADDLE_ENFORCE(
      mode == "SAME" || mode == "VALID",
      errors::InvalidArgument("conv: paddings is '%s': use numbers, SAME or VALID", mode));
  options.window.padding_mode = mode == "SAME" ? PaddingMode::kSame : PaddingMode::kValid;
  return options;
}

ConvMode ToMode(const std::string& mode) {
  PADDLE_ENFORCE(
      mode == "correlation" || mode == "convolution",
      errors::InvalidArgument("conv: mode is '%s': use correlation or convolution", mode));
  return mode == "correlation" ? ConvMode::kCorrelation : ConvMode::kConvolution;
}

Activation ToActivation(const Name& name) {
  constexpr std::pair<std::string_view, Activation> kNamed[] = {
      {"relu", {Activation::kRelu}},
      {"relu6", {Activation::kClip, 0, 6}},
      {"sigmoid", {Activation::kSigmoid}},
      {"hardsigmoid", {Activation::kHardSigmoid, 1.0F / 6, 0.5F}},
      {"silu", {Activation::kSilu}},
      {"hardswish", {Activation::kHardSwish}},
      {"gelu", {Activation::kGelu}},
      {"gelu_tanh", {Activation::kGeluTanh}},
      {"tanh", {Activation::kTanh}}};
  if (!name) return {};
  std::string names;
  for (const auto& [known, activation] : kNamed) {
    if (known == *name) return activation;
    names += Format(names.empty() ? "%s" : ", %s", known);
  }
  throw errors::InvalidArgument("conv: activation is '%s': use one of %s", *name, names);
}

}  // namespace phi::inline v1::python
