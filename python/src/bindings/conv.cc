#include "phi/api/conv.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "phi/api/dispatch.h"
#include "python/src/bindings/conv_options.h"
#include "python/src/support/arguments.h"
#include "python/src/support/array.h"

namespace phi::inline v1::python {
namespace {

// Convolutions are never so short that keeping the GIL pays.
constexpr int64_t kAlwaysLong = std::numeric_limits<int64_t>::max();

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
    options.mode = ToMode(mode);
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
