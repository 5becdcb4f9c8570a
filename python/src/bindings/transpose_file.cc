#include "phi/io/transpose_file.h"

#include "phi/io/memory_cap.h"
#include "phi/io/npy_header.h"
#include "python/src/support/arguments.h"

namespace phi::inline v1::python {
namespace {

void RaisePendingInterrupt(double /*done*/) {
  const nb::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) nb::raise_python_error();
}

void TransposeNpyFile(nb::handle src_object, nb::handle dst_object, nb::handle perm,
                      nb::handle max_memory) {
  const std::string src = ToPath(src_object);
  const std::string dst = ToPath(dst_object);
  TransposeFileOptions options{.progress = RaisePendingInterrupt};
  if (!perm.is_none()) {
    const Permutation axes = ToPerm(perm, ReadNpyHeader(InputFile(src)).dims.size());
    options.perm.emplace(axes.begin(), axes.end());
  }
  if (nb::isinstance<nb::str>(max_memory)) {
    options.max_memory = ParseByteSize(ToText(max_memory));
  } else if (!max_memory.is_none()) {
    options.max_memory = ToInt(max_memory, "max_memory");
  }
  const nb::gil_scoped_release release;
  TransposeFile(src, dst, options);
}

const Binding kBinding([](nb::module_& module) {
  module.def("transpose_file", TransposeNpyFile, "src"_a, "dst"_a, "perm"_a = nb::none(),
             nb::kw_only(), "max_memory"_a = nb::none(),
             nb::sig("def transpose_file(src: Path, dst: Path, perm: Ints | None = None, *, "
                     "max_memory: int | str | None = None) -> None"),
             "Transposes a .npy file of any size into another, in C order; `dst` may be `src`.\n\n"
             "`max_memory` caps the memory that the call takes: bytes, or a size such as '512M'. "
             "After an\nerror or an interrupt, whatever was at `dst` is as it was.");
});

}  // namespace
}  // namespace phi::inline v1::python
