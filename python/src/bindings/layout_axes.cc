#include "phi/infermeta/layout_string.h"
#include "python/src/support/layout_arguments.h"

namespace phi::inline v1::python {
namespace {

// phi_kernels.dask needs to know which axes a transform keeps apart.
nb::str AxisLetters(nb::handle text) {
  std::string letters;
  const LayoutString layout(ToUtf8(text, "a layout"));
  for (const LayoutAxis& axis : layout.axes()) letters += axis.letter;
  return nb::str(letters.c_str());
}

const Binding kBinding([](nb::module_& module) {
  module.def("_axis_letters", AxisLetters, "layout"_a.none());
});

}  // namespace
}  // namespace phi::inline v1::python
