#include <utility>

#include "phi/backends/cpu/thread_pool.h"
#include "phi/core/kernel_factory.h"
#include "phi/core/plugin.h"
#include "python/src/support/arguments.h"

namespace phi::inline v1::python {
namespace {

nb::str Text(std::string_view text) { return nb::str(text.data(), text.size()); }

nb::list Kernels() {
  const nb::object entry = nb::module_::import_("phi_kernels._typing").attr("Kernel");
  nb::list entries;
  for (const auto& [name, kernel] : KernelFactory::Instance().kernels()) {
    const KernelKey& key = kernel.key();
    entries.append(entry(Text(name), Text(BackendToString(key.backend())),
                         Text(DataLayoutToString(key.layout())),
                         Text(DataTypeToString(key.dtype()))));
  }
  return entries;
}

void SetThreads(nb::handle n) {
  const int64_t threads = ToInt(n, "n");
  PADDLE_ENFORCE(std::in_range<int>(threads),
                 errors::InvalidArgument("%d threads are out of range", threads));
  SetNumThreads(static_cast<int>(threads));
}

const Binding kBinding([](nb::module_& module) {
  module.attr("__version__") = PHI_VERSION;
  module.def("kernels", Kernels, nb::sig("def kernels() -> list[Kernel]"),
             "Every registered kernel, as a named tuple (name, backend, layout, dtype).");
  module.def(
      "load_plugin", [](nb::handle path) { LoadPlugin(ToPath(path)); }, "path"_a,
      nb::sig("def load_plugin(path: Path) -> None"),
      "Registers the kernels of a shared object: all of them, or on an error none.");
  module.def("set_num_threads", SetThreads, "n"_a, nb::sig("def set_num_threads(n: int) -> None"),
             "Sets how many threads a call on the CPU or oneDNN may use.");
  module.def("get_num_threads", GetNumThreads,
             "How many threads a call on the CPU or oneDNN may use.");
});

}  // namespace
}  // namespace phi::inline v1::python
