#include "python/src/support/delegate.h"

#include "python/src/support/array_kinds.h"

namespace phi::inline v1::python {

nb::object DaskFunction(nb::handle x, const char* name) {
  if (NumPyKindOf(x) != nullptr || TorchKindOf(x) != nullptr) return {};
  const nb::handle dask = LoadedModule("dask.array");
  if (!dask.is_valid() || !nb::isinstance(x, dask.attr("Array"))) return {};
  return nb::module_::import_("phi_kernels.dask").attr(name);
}

}  // namespace phi::inline v1::python
