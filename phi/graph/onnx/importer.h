#pragma once

#include <onnx/onnx_pb.h>

#include <string>

#include "phi/core/function_ref.h"
#include "phi/graph/builder.h"

namespace phi::inline v1::graph {

// A parsed model, with its local functions inlined.
struct OnnxFile {
  static OnnxFile Read(const std::string& path);

  // Reads the tensor's data into it, if that is external.
  void Internalize(onnx::TensorProto* tensor) const;

  onnx::ModelProto model;
  std::string path;  // Empty for a model from memory.
};

enum class ImportFor {
  kRunning,    // Each initialiser is a constant, and the file gives its data up.
  kRewriting,  // Those that the caller may override are inputs, and the file stays whole.
};

Graph Import(OnnxFile* file, ImportFor purpose);

// The declared dtype and shape; UNDEFINED for anything but a tensor.
Port PortOf(const onnx::ValueInfoProto& info);

// Visits the graphs in a node's attributes, and those within them.
void ForEachSubgraph(onnx::NodeProto* node, FunctionRef<void(onnx::GraphProto*)> visit);

}  // namespace phi::inline v1::graph
