#include <utility>

#include "phi/api/transform_items.h"
#include "python/src/support/arguments.h"
#include "python/src/support/array.h"
#include "python/src/support/delegate.h"
#include "python/src/support/layout_arguments.h"
#include "python/src/support/repeats.h"

namespace phi::inline v1::python {
namespace {

double ToNumber(nb::handle value, const char* name) {
  if (PyFloat_CheckExact(value.ptr())) return PyFloat_AS_DOUBLE(value.ptr());
  const double number = PyFloat_AsDouble(value.ptr());
  if (number != -1 || PyErr_Occurred() == nullptr) return number;
  const bool too_large = PyErr_ExceptionMatches(PyExc_OverflowError) != 0;
  if (!too_large && PyErr_ExceptionMatches(PyExc_TypeError) == 0) nb::raise_python_error();
  PyErr_Clear();
  PADDLE_ENFORCE(!too_large, errors::InvalidArgument("%s is out of range", name));
  throw errors::InvalidType("%s takes real numbers, not a %s", name, Py_TYPE(value.ptr())->tp_name);
}

// An array becomes a list, or at rank 0 a number.
nb::object AsBuiltin(nb::handle value) {
  PyObject* object = value.ptr();
  const bool is_builtin = PyFloat_Check(object) || PyLong_Check(object) || PyTuple_Check(object) ||
                          PyList_Check(object);
  return !is_builtin && nb::hasattr(value, "tolist") ? value.attr("tolist")() : nb::borrow(value);
}

bool IsSequence(nb::handle value) {
  return PySequence_Check(value.ptr()) && !PyUnicode_Check(value.ptr()) &&
         !PyBytes_Check(value.ptr());
}

void ReadNumbers(nb::handle given, const char* name, std::vector<double>* numbers) {
  const nb::object values = AsBuiltin(given);
  numbers->clear();
  if (!IsSequence(values)) return numbers->push_back(ToNumber(values, name));
  const auto fixed = nb::borrow<nb::tuple>(Checked(PySequence_Tuple(values.ptr())));
  numbers->reserve(fixed.size());
  for (const nb::handle value : fixed) numbers->push_back(ToNumber(value, name));
}

std::vector<int> ToChannelOrder(nb::handle given) {
  if (given.is_none()) return {};
  const nb::object values = AsBuiltin(given);
  PADDLE_ENFORCE(IsSequence(values),
                 errors::InvalidType("channel_order must be a sequence of integers, not a %s",
                                     Py_TYPE(given.ptr())->tp_name));
  std::vector<int> order;
  order.reserve(nb::len(values));
  for (const nb::handle value : values) {
    const int64_t channel = ToInt(value, "channel_order");
    PADDLE_ENFORCE(std::in_range<int>(channel),
                   errors::InvalidArgument("channel_order: %d is out of range", channel));
    order.push_back(static_cast<int>(channel));
  }
  PADDLE_ENFORCE(!order.empty(), errors::InvalidArgument("channel_order has 0 values"));
  return order;
}

nb::object TransformArray(nb::handle x_object, nb::handle src, nb::handle dst, nb::handle alpha,
                          nb::handle shift, nb::handle beta, nb::handle dtype,
                          nb::handle channel_order, nb::handle extents, nb::handle out,
                          nb::handle backend) {
  if (const nb::object lazy = DaskFunction(x_object, "transform")) {
    return lazy(x_object, src, dst, "alpha"_a = alpha, "shift"_a = shift, "beta"_a = beta,
                "dtype"_a = dtype, "channel_order"_a = channel_order, "extents"_a = extents,
                "out"_a = out, "backend"_a = backend);
  }
  TransformOptions options{std::string(ToUtf8(src, "src")), std::string(ToUtf8(dst, "dst"))};
  ReadNumbers(alpha, "alpha", &options.alpha);
  ReadNumbers(shift, "shift", &options.shift);
  options.beta = ToNumber(beta, "beta");
  options.dtype = ToDataType(dtype);
  options.channel_order = ToChannelOrder(channel_order);
  if (!extents.is_none()) options.extents = ToExtents(extents);
  PADDLE_ENFORCE(
      options.beta == 0 || !out.is_none(),
      errors::InvalidArgument("transform: beta %s needs an out to add to", options.beta));
  if (dtype.is_none() && !out.is_none()) options.dtype = Array(out, "out", Use::kWrite).dtype();

  std::optional<Array> x(std::in_place, x_object, "x", Use::kMove);
  if (!x->items().IsTyped() && NeedsNumbers(x->dtype(), options)) {
    x.emplace(x_object, "x", Use::kCompute);
  }
  const DeviceContext& dev_ctx = x->Context(backend);
  const Array result = x->Result(TransformedDims(x->items(), options), out, options.dtype);
  RunWithoutGil(std::max(x->nbytes(), result.nbytes()),
                [&] { TransformItems(dev_ctx, x->items(), options, result.items()); });
  OfferRepeat(*x,
              [&] { return Repeat::OfTransform(dev_ctx, x->items(), options, result.items()); });
  return result.Finish();
}

const Binding kBinding([](nb::module_& module) {
  module.def(
      "transform", TransformArray, "x"_a.none(), "src"_a.none(), "dst"_a.none(), nb::kw_only(),
      "alpha"_a.none() = 1, "shift"_a.none() = 0, "beta"_a.none() = 0, "dtype"_a = nb::none(),
      "channel_order"_a = nb::none(), "extents"_a = nb::none(), "out"_a = nb::none(),
      "backend"_a = nb::none(),
      nb::sig("def transform(x: ArrayT, src: str, dst: str, *, "
              "alpha: float | Sequence[float] | Array = 1, "
              "shift: float | Sequence[float] | Array = 0, beta: float = 0, "
              "dtype: DType | None = None, channel_order: Ints | None = None, "
              "extents: Mapping[str, int] | None = None, out: ArrayT | None = None, "
              "backend: BackendName | None = None) -> ArrayT"),
      "Computes alpha * x + shift + beta * out from the layout `src` to the layout `dst`.\n\n"
      "A layout is axis letters in memory order, such as 'NHWC'; 'NCHW4c' adds a block of 4\n"
      "channels, padded with zeros. `extents={'C': 3}` gives the true extents of a blocked `x`.\n"
      "Channel i of the result is channel channel_order[i] of `x`; `alpha` and `shift` are one\n"
      "number, or one for each channel of the result. The result's dtype is `dtype`, else that of\n"
      "`out`, else that of `x`. It is rounded to nearest even, and integers saturate.");
  AllowRepeats(module.attr("transform"));
});

}  // namespace
}  // namespace phi::inline v1::python
