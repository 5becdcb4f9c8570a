#include <iostream>

#include "cli/command.h"
#include "phi/graph/onnx/onnx.h"

namespace phi::inline v1::cli {
namespace {

void Run(const Arguments& args) {
  const auto [before, after] = graph::OptimizeOnnx(args.Text("MODEL"), args.Text("OUT"));
  std::cout << Format("Transposes: %d before, %d after\n", before, after);
}

const Command kCommand("optimize", "Remove the needless Transposes from an ONNX model",
                       {{"MODEL", "", "An .onnx file", Parameter::kRequired},
                        {"OUT", "", "The .onnx file to write; it may be MODEL",
                         Parameter::kRequired}},
                       Run);

}  // namespace
}  // namespace phi::inline v1::cli
