#include "phi/graph/model.h"

#include <nanobind/stl/string.h>

#include <deque>

#include "phi/graph/onnx/onnx.h"
#include "python/src/support/arguments.h"
#include "python/src/support/array.h"

namespace phi::inline v1::python {
namespace {

using graph::Model;
using graph::Port;

void Load(Model* self, nb::handle source, nb::handle layout, bool passes) {
  PADDLE_ENFORCE(nb::isinstance<nb::str>(layout), errors::InvalidType("layout must be a str"));
  const graph::ModelOptions options{graph::ParseModelLayout(ToText(layout)), passes};
  const bool in_memory = PyObject_CheckBuffer(source.ptr()) != 0;
  const nb::bytes bytes = in_memory ? nb::bytes(source) : nb::bytes("");
  const std::string_view data(bytes.c_str(), bytes.size());
  const std::string path = in_memory ? "" : ToPath(source);
  const nb::gil_scoped_release release;
  new (self) Model(in_memory ? graph::ParseOnnx(data) : graph::LoadOnnx(path), options);
}

// A mapping's arrays, borrowed.
struct Inputs {
  explicit Inputs(nb::handle mapping) {
    PADDLE_ENFORCE(nb::hasattr(mapping, "items"),
                   errors::InvalidType("inputs must map the names of inputs to arrays"));
    for (const nb::handle item : mapping.attr("items")()) {
      const std::string name = ToText(nb::object(item[0]));
      const std::string& label = labels.emplace_back("input '" + name + '\'');
      tensors[name] =
          arrays.emplace_back(nb::object(item[1]), label.c_str(), Use::kCompute).tensor();
    }
  }

  std::deque<std::string> labels;
  std::deque<Array> arrays;
  graph::NamedTensors tensors;
};

nb::list Run(const Model& model, nb::handle mapping) {
  const Inputs inputs(mapping);
  std::vector<DenseTensor> outputs;
  {
    const nb::gil_scoped_release release;
    outputs = model.Run(inputs.tensors);
  }
  nb::list results;
  for (const DenseTensor& output : outputs) {
    results.append(inputs.arrays.empty() ? WrapAsNumPy(output) : inputs.arrays[0].Wrap(output));
  }
  return results;
}

std::string Explain(const Model& model, nb::handle mapping) {
  return mapping.is_none() ? model.Explain() : model.Explain(Inputs(mapping).tensors);
}

std::string Profile(const Model& model, nb::handle mapping) {
  const Inputs inputs(mapping);
  const nb::gil_scoped_release release;
  return model.Profile(inputs.tensors);
}

nb::object ShapeOf(const Port& port) {
  if (!port.shape) return nb::none();
  nb::list extents;
  for (size_t axis = 0; axis < port.shape->size(); ++axis) {
    if ((*port.shape)[axis] >= 0) {
      extents.append((*port.shape)[axis]);
    } else {
      extents.append(port.symbols[axis].empty() ? nb::none() : nb::cast(port.symbols[axis]));
    }
  }
  return nb::tuple(extents);
}

nb::object DTypeOf(const Port& port) {
  return nb::module_::import_("numpy").attr("dtype")(Format("%s", port.dtype));
}

nb::list ToList(const std::vector<Port>& ports) {
  nb::list list;
  for (const Port& port : ports) list.append(nb::cast(port, nb::rv_policy::copy));
  return list;
}

nb::tuple Optimize(nb::handle source, nb::handle destination) {
  const std::string from = ToPath(source);
  const std::string to = ToPath(destination);
  graph::TransposeCounts counts;
  {
    const nb::gil_scoped_release release;
    counts = graph::OptimizeOnnx(from, to);
  }
  return nb::make_tuple(counts.before, counts.after);
}

const Binding kBinding([](nb::module_& module) {
  nb::class_<Port>(module, "ModelPort", "An input or output of a Model, as its file declares it.")
      .def_ro("name", &Port::name)
      .def_prop_ro("shape", ShapeOf,
                   nb::sig("def shape(self) -> tuple[int | str | None, ...] | None"),
                   "An open extent is its name, or None. So is the shape, where the rank is open.")
      .def_prop_ro("dtype", DTypeOf, nb::sig("def dtype(self) -> DType"))
      .def("__repr__", [](const Port& port) {
        return nb::str("ModelPort({!r}, {}, {})")
            .format(port.name, ShapeOf(port), Format("%s", port.dtype));
      });

  nb::class_<Model>(module, "Model",
                    "An ONNX model, run on the CPU. Any threads may run it at once.")
      .def("__init__", Load, "path_or_bytes"_a, nb::kw_only(), "layout"_a = "auto",
           "passes"_a = true,
           nb::sig("def __init__(self, path_or_bytes: Path, *, layout: str = 'auto', "
                   "passes: bool = True) -> None"),
           "`layout` is internal: 'auto' and 'NHWC' run convolutions channels last, and 'NCHW' "
           "runs\nevery node as written. Without `passes`, nothing is fused and no weight changed.")
      .def_prop_ro(
          "inputs", [](const Model& model) { return ToList(model.inputs()); },
          nb::sig("def inputs(self) -> list[ModelPort]"))
      .def_prop_ro(
          "outputs", [](const Model& model) { return ToList(model.outputs()); },
          nb::sig("def outputs(self) -> list[ModelPort]"))
      .def("run", Run, "inputs"_a,
           nb::sig("def run(self, inputs: Mapping[str, ArrayT]) -> list[ArrayT]"),
           "New arrays, in the order of `outputs` and of the first input's kind.")
      .def("explain", Explain, "inputs"_a = nb::none(),
           nb::sig("def explain(self, inputs: Mapping[str, ArrayT] | None = None) "
                   "-> str"),
           "Each step's kernel and layout, and the transposes that are left: for `inputs`, else "
           "for\nthe latest run, else for the declared shapes.")
      .def("profile", Profile, "inputs"_a,
           nb::sig("def profile(self, inputs: Mapping[str, ArrayT]) -> str"),
           "The table of `explain`, with each step's median time over a few runs.");

  module.def("optimize", Optimize, "src"_a, "dst"_a,
             nb::sig("def optimize(src: Path, dst: Path) -> tuple[int, int]"),
             "Writes the ONNX model `src` to `dst` without its needless Transposes, and returns "
             "their\ncounts before and after.");
});

}  // namespace
}  // namespace phi::inline v1::python
