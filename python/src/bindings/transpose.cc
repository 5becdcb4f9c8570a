#include "phi/api/transpose.h"

#include "python/src/support/arguments.h"
#include "python/src/support/array.h"
#include "python/src/support/delegate.h"
#include "python/src/support/repeats.h"

namespace phi::inline v1::python {
namespace {

nb::object TransposeArray(nb::handle x_object, nb::handle perm_object, nb::handle out,
                          nb::handle backend) {
  if (const nb::object lazy = DaskFunction(x_object, "transpose")) {
    return lazy(x_object, perm_object, "out"_a = out, "backend"_a = backend);
  }
  if (out.is_none() && NeedsTorchOperator(x_object)) {
    return nb::module_::import_("phi_kernels.torch")
        .attr("transpose")(x_object, perm_object, "backend"_a = backend);
  }

  const Array x(x_object, "x", Use::kMove);
  const DeviceContext& dev_ctx = x.Context(backend);
  const Permutation perm = ToPerm(perm_object, x.dims().size());
  const Array result = x.Result(Permute(x.dims(), perm), out);
  RunWithoutGil(x.nbytes(), [&] {
    thread_local std::vector<int> storage;  // So that no call allocates.
    std::vector<int>& axis = storage;
    axis.assign(perm.begin(), perm.end());
    TransposeItems(dev_ctx, x.items(), axis, result.items());
  });
  OfferRepeat(x, [&] { return Repeat::OfTranspose(dev_ctx, x.items(), perm, result.items()); });
  return result.Finish();
}

nb::str Explain(nb::handle shape, nb::handle perm, nb::handle dtype) {
  const DDim dims = ToInts(shape, "shape");
  const Permutation axes = ToPerm(perm, dims.size());
  return nb::str(ExplainTranspose(dims, {axes.begin(), axes.end()}, ToItemSize(dtype)).c_str());
}

const Binding kBinding([](nb::module_& module) {
  module.def("transpose", TransposeArray, "x"_a.none(), "perm"_a = nb::none(), nb::kw_only(),
             "out"_a = nb::none(), "backend"_a = nb::none(),
             nb::sig("def transpose(x: ArrayT, perm: Ints | None = None, *, "
                     "out: ArrayT | None = None, backend: BackendName | None = None) -> ArrayT"),
             "Copies `x` so that axis i of the result is its axis perm[i]; None reverses the axes."
             "\n\nA new result is dense, in C order, of the kind of `x` and on its device. `out` "
             "may be any\nwritable view, even of `x`, and is returned. A named `backend` is used, "
             "or the call fails.");
  AllowRepeats(module.attr("transpose"));
  module.def("explain", Explain, "shape"_a, "perm"_a = nb::none(), "dtype"_a = "float32",
             nb::sig("def explain(shape: Ints, perm: Ints | None = None, "
                     "dtype: DType = 'float32') -> str"),
             "How the CPU would transpose a dense array of this shape and dtype, as text.");
});

}  // namespace
}  // namespace phi::inline v1::python
