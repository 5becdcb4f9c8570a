#include "phi/api/conv.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "phi/api/dispatch.h"
#include "python/src/support/arguments.h"
#include "python/src/support/array.h"

namespace phi::inline v1::python {
namespace {

using Name = std::optional<std::string>;

// Convolutions are never so short that keeping the GIL pays.
constexpr int64_t kAlwaysLong = std::numeric_limits<int64_t>::max();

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

const DeviceContext& ContextFor(const Array& x, nb::handle backend) {
  const bool onednn =
      backend.is_none() && DefaultConvContext(x.tensor()).backend() == Backend::ONEDNN;
  return onednn ? x.Context(nb::str("onednn")) : x.Context(backend);
}

// One that outlives the stream of `w`, and finds its values written.
const DeviceContext& LastingContext(const Array& w, nb::handle backend) {
  const DeviceContext& dev_ctx = ContextFor(w, backend);
  dev_ctx.Wait();
  return DefaultContext(dev_ctx.backend(), dev_ctx.GetPlace().GetDeviceId());
}

// An optional input, on the device of another.
class Extra {
 public:
  Extra(nb::handle object, const char* name, const Array& beside) {
    if (object.is_none()) return;
    beside.CheckBeside(array_.emplace(object, name, Use::kCompute));
    tensor_ = array_->tensor();
  }
  const std::optional<DenseTensor>& tensor() const { return tensor_; }

 private:
  std::optional<Array> array_;
  std::optional<DenseTensor> tensor_;
};

// The arguments that conv and Conv share.
struct Filter {
  Filter(nb::handle w_object, nb::handle bias_object, nb::handle strides, nb::handle paddings,
         nb::handle dilations, nb::handle groups, const Name& layout, const std::string& mode,
         const Name& algo, const Name& activation)
      : w(w_object, "w", Use::kCompute),
        bias(bias_object, "bias", w),
        options(ToGeometry(w.dims(), strides, paddings, dilations, groups, layout)) {
    PADDLE_ENFORCE(
        mode == "correlation" || mode == "convolution",
        errors::InvalidArgument("conv: mode is '%s': use correlation or convolution", mode));
    options.mode = mode == "correlation" ? ConvMode::kCorrelation : ConvMode::kConvolution;
    options.algorithm = algo.value_or("");
    options.activation = ToActivation(activation);
  }

  Array w;
  Extra bias;
  ConvOptions options;
};

// Calls run(context, x, residual, out) without the GIL, and returns the result.
template <typename Run>
nb::object Apply(const Array& x, nb::handle residual_object, nb::handle out, nb::handle backend,
                 const DDim& w_dims, const ConvOptions& options, const Run& run) {
  const DenseTensor input = x.tensor();
  const Extra residual(residual_object, "residual", x);
  const DeviceContext& dev_ctx = ContextFor(x, backend);
  const Array result = x.Result(ConvOutputShape(x.dims(), w_dims, options), out);
  DenseTensor target = result.tensor();
  RunWithoutGil(kAlwaysLong, [&] { run(dev_ctx, input, residual.tensor(), &target); });
  return result.Finish();
}

nb::object ConvOnce(nb::handle x_object, nb::handle w, nb::handle bias, nb::handle strides,
                    nb::handle paddings, nb::handle dilations, nb::handle groups,
                    const Name& layout, const std::string& mode, const Name& algo,
                    nb::handle backend, const Name& activation, nb::handle residual,
                    nb::handle out) {
  const Array x(x_object, "x", Use::kCompute);
  const Filter filter(w, bias, strides, paddings, dilations, groups, layout, mode, algo,
                      activation);
  x.CheckBeside(filter.w);
  return Apply(x, residual, out, backend, filter.w.dims(), filter.options,
               [&](const auto& dev_ctx, const auto& input, const auto& added, auto* target) {
                 Convolve(dev_ctx, input, filter.w.tensor(), filter.bias.tensor(), added,
                          filter.options, target);
               });
}

class BoundConv {
 public:
  BoundConv(const Filter& filter, nb::handle backend)
      : conv_(LastingContext(filter.w, backend), filter.w.tensor(), filter.bias.tensor(),
              filter.options),
        w_dims_(filter.w.dims()),
        options_(filter.options),
        backend_(ToBackend(backend)) {}

  nb::object Call(nb::handle x, nb::handle residual, nb::handle out) const {
    const nb::object backend = backend_ ? nb::cast(Format("%s", *backend_)) : nb::none();
    return Apply(Array(x, "x", Use::kCompute), residual, out, backend, w_dims_, options_, conv_);
  }

 private:
  Conv conv_;
  DDim w_dims_;
  ConvOptions options_;
  std::optional<Backend> backend_;
};

nb::tuple OutputShape(nb::handle x_shape, nb::handle w_shape, nb::handle strides,
                      nb::handle paddings, nb::handle dilations, nb::handle groups,
                      const Name& layout) {
  const DDim w_dims = ToInts(w_shape, "w_shape");
  return ToTuple(ConvOutputShape(ToInts(x_shape, "x_shape"), w_dims,
                                 ToGeometry(w_dims, strides, paddings, dilations, groups, layout)));
}

std::vector<ConvTiming> FindAlgo(nb::handle x_object, nb::handle w_object, nb::handle strides,
                                 nb::handle paddings, nb::handle dilations, nb::handle groups,
                                 const Name& layout, nb::handle workspace_limit, double time_limit,
                                 nb::handle backend) {
  const Array x(x_object, "x", Use::kCompute);
  const Array w(w_object, "w", Use::kCompute);
  x.CheckBeside(w);
  const ConvOptions options = ToGeometry(w.dims(), strides, paddings, dilations, groups, layout);
  ConvSearchLimits limits{.seconds = time_limit};
  if (!workspace_limit.is_none())
    limits.workspace_bytes = ToInt(workspace_limit, "workspace_limit");
  const DeviceContext& dev_ctx = ContextFor(x, backend);
  const nb::gil_scoped_release release;
  return ConvFindAlgo(dev_ctx, x.tensor(), w.tensor(), options, limits);
}

#define PHI_GEOMETRY_ARGUMENTS                                                         \
  nb::kw_only(), "strides"_a = 1, "paddings"_a = 0, "dilations"_a = 1, "groups"_a = 1, \
                 "layout"_a = nb::none()
#define PHI_GEOMETRY_SIGNATURE                                                              \
  "*, strides: int | Ints = 1, paddings: int | Ints | str = 0, dilations: int | Ints = 1, " \
  "groups: int = 1, layout: str | None = None"
#define PHI_FILTER_ARGUMENTS                                                      \
  "w"_a, "bias"_a = nb::none(), PHI_GEOMETRY_ARGUMENTS, "mode"_a = "correlation", \
         "algo"_a = nb::none(), "backend"_a = nb::none(), "activation"_a = nb::none()
#define PHI_FILTER_SIGNATURE                                       \
  "w: object, bias: object | None = None, " PHI_GEOMETRY_SIGNATURE \
  ", mode: str = 'correlation', "                                  \
  "algo: str | None = None, backend: BackendName | None = None, activation: str | None = None"

const Binding kBinding([](nb::module_& module) {
  module.def("conv", ConvOnce, "x"_a, PHI_FILTER_ARGUMENTS, "residual"_a = nb::none(),
             "out"_a = nb::none(),
             nb::sig("def conv(x: ArrayT, " PHI_FILTER_SIGNATURE
                     ", residual: object | None = None, out: ArrayT | None = None) -> ArrayT"),
             "activation(x * w + bias + residual), over 1, 2 or 3 spatial axes.\n\n`w` is [O, C / "
             "groups, ...]. `layout` is that of `x` and the result, channels first if left\nout. "
             "`paddings` is a number, one for each axis, [before0, after0, ...], 'SAME' or 'VALID'."
             "\nThe weights are packed on every call; Conv packs them once.");

  nb::class_<BoundConv>(module, "Conv", "A convolution that owns a packed copy of its weights.")
      .def(
          "__init__",
          [](BoundConv* self, nb::handle w, nb::handle bias, nb::handle strides,
             nb::handle paddings, nb::handle dilations, nb::handle groups, const Name& layout,
             const std::string& mode, const Name& algo, nb::handle backend,
             const Name& activation) {
            new (self) BoundConv(Filter(w, bias, strides, paddings, dilations, groups, layout, mode,
                                        algo, activation),
                                 backend);
          },
          PHI_FILTER_ARGUMENTS, nb::sig("def __init__(self, " PHI_FILTER_SIGNATURE ") -> None"),
          "Takes the arguments of conv.")
      .def("__call__", &BoundConv::Call, "x"_a, nb::kw_only(), "residual"_a = nb::none(),
           "out"_a = nb::none(),
           nb::sig("def __call__(self, x: ArrayT, *, residual: object | None = None, "
                   "out: ArrayT | None = None) -> ArrayT"),
           "Convolves `x`, of any batch and image size. Any threads may call it at once.");

  module.def("conv_output_shape", OutputShape, "x_shape"_a, "w_shape"_a, PHI_GEOMETRY_ARGUMENTS,
             nb::sig("def conv_output_shape(x_shape: Ints, w_shape: Ints, " PHI_GEOMETRY_SIGNATURE
                     ") -> tuple[int, ...]"),
             "The shape of the result of conv.");

  nb::class_<ConvTiming>(module, "ConvTiming", "How one algorithm did in conv_find_algo.")
      .def_ro("name", &ConvTiming::name)
      .def_ro("seconds", &ConvTiming::seconds)
      .def_ro("workspace_bytes", &ConvTiming::workspace_bytes)
      .def("__repr__", [](const ConvTiming& timing) {
        return Format("ConvTiming(name='%s', seconds=%s, workspace_bytes=%d)", timing.name,
                      timing.seconds, timing.workspace_bytes);
      });
  module.def(
      "conv_find_algo", FindAlgo, "x"_a, "w"_a, PHI_GEOMETRY_ARGUMENTS,
      "workspace_limit"_a = nb::none(), "time_limit"_a = ConvSearchLimits().seconds,
      "backend"_a = nb::none(),
      nb::sig("def conv_find_algo(x: object, w: object, " PHI_GEOMETRY_SIGNATURE
              ", workspace_limit: int | None = None, time_limit: float = 0.25, "
              "backend: BackendName | None = None) -> list[ConvTiming]"),
      "Times the algorithms that need at most `workspace_limit` bytes, fastest first.\n\nThe "
      "runs take about `time_limit` seconds in all. Later convolutions of this geometry\n"
      "that name no `algo` use the fastest.");
});

}  // namespace
}  // namespace phi::inline v1::python
