#include "phi/api/transpose_inplace.h"

#include "python/src/support/arguments.h"
#include "python/src/support/array.h"

namespace phi::inline v1::python {
namespace {

nb::object TransposeArrayInplace(nb::handle x_object, nb::handle perm_object) {
  const Array x(x_object, "x", Use::kWrite);
  const Permutation perm = ToPerm(perm_object, x.dims().size());
  CheckTransposableInplace(x.items());
  const auto& dev_ctx = ContextCast<CPUContext>(x.Context());
  // The view comes first, so that nothing can fail once the bytes have moved.
  nb::object view = x.DenseView(Permute(x.dims(), perm));
  RunWithoutGil(x.nbytes(),
                [&] { TransposeItemsInplace(dev_ctx, x.items(), {perm.begin(), perm.end()}); });
  return view;
}

const Binding kBinding([](nb::module_& module) {
  module.def("transpose_inplace", TransposeArrayInplace, "x"_a.none(), "perm"_a = nb::none(),
             nb::sig("def transpose_inplace(x: ArrayT, perm: Ints | None = None) -> ArrayT"),
             "Transposes `x` within its own memory, and returns a view of that in C order.\n\n"
             "`x` must be dense, writable and on the CPU. It keeps its old shape over the moved "
             "bytes, so use\nthe result in its place. Extra memory is at most 5% of `x` plus "
             "4 MiB.");
});

}  // namespace
}  // namespace phi::inline v1::python
