#include <algorithm>
#include <cctype>
#include <filesystem>
#include <iostream>
#include <set>

#include "cli/command.h"
#include "phi/graph/model.h"
#include "phi/graph/onnx/onnx.h"
#include "phi/io/file.h"
#include "phi/io/npy.h"

namespace phi::inline v1::cli {
namespace {

// An input's name may hold '=' too, so the model's names are tried first.
graph::NamedTensors ReadInputs(const graph::Model& model, const std::vector<std::string>& pairs) {
  graph::NamedTensors inputs;
  for (const std::string& pair : pairs) {
    size_t equals = pair.find('=');
    if (equals == std::string::npos) throw UsageError("--input takes NAME=FILE, not '%s'", pair);
    for (const graph::Port& port : model.inputs()) {
      if (pair.starts_with(port.name + '=')) equals = std::max(equals, port.name.size());
    }
    const std::string name = pair.substr(0, equals);
    if (inputs.contains(name)) throw UsageError("input '%s' is given twice", name);
    inputs[name] = ReadNpyTensor(pair.substr(equals + 1));
  }
  return inputs;
}

// `dense/Softmax:0` becomes `dense_Softmax_0.npy`. Names that would collide get a number.
std::string FileName(const std::string& output, std::set<std::string>* taken) {
  constexpr size_t kLongestStem = 200;
  std::string stem = output.empty() ? "output" : output.substr(0, kLongestStem);
  for (size_t at = 0; at < stem.size(); ++at) {
    const bool inner_mark = at > 0 && (stem[at] == '.' || stem[at] == '-');
    if (std::isalnum(static_cast<unsigned char>(stem[at])) == 0 && !inner_mark) stem[at] = '_';
  }
  std::string name = stem;
  for (int number = 2; !taken->insert(name).second; ++number) name = Format("%s_%d", stem, number);
  return name + ".npy";
}

void Run(const Arguments& args) {
  const graph::Model model(graph::LoadOnnx(args.Text("MODEL")),
                           {graph::ParseModelLayout(args.Text("--layout", "auto"))});
  const graph::NamedTensors inputs = ReadInputs(model, args.All("--input"));
  const std::vector<DenseTensor> outputs = model.Run(inputs);

  const std::filesystem::path folder = args.Text("--output-dir");
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw FileError(error.value(), "create", folder);
  std::set<std::string> taken;
  for (size_t index = 0; index < outputs.size(); ++index) {
    const std::string& name = model.outputs()[index].name;
    const std::string path = folder / FileName(name, &taken);
    WriteNpy(path, outputs[index]);
    std::cout << Format("%s: %s %s -> %s\n", name, outputs[index].dtype(), outputs[index].dims(),
                        path);
  }
  if (args.Has("--profile")) std::cout << model.Profile(inputs);
}

const Command kCommand(
    "run", "Run an ONNX model on .npy files",
    {{"MODEL", "", "An .onnx file", Parameter::kRequired},
     {"--input", "NAME=IN.npy", "One for each of the model's inputs", Parameter::kRepeated},
     {"--output-dir", "DIR", "Receives a .npy file for each output", Parameter::kRequired},
     {"--layout",
      "",
      "The layout inside the model",
      Parameter::kOptional,
      {"auto", "NHWC", "NCHW"}},
     {"--profile", "", "Print each step's kernel, layout and time", Parameter::kFlag}},
    Run);

}  // namespace
}  // namespace phi::inline v1::cli
