#pragma once

#include <onnx/onnx_pb.h>

#include <map>
#include <string>

#include "phi/core/function_ref.h"
#include "phi/graph/builder.h"

namespace phi::inline v1::graph {

// A parsed model, with its local functions inlined.
struct OnnxFile {
  static OnnxFile Read(const std::string& path);

  // Reads the tensor's data into it, if that is external.
  void Internalize(onnx::TensorProto* tensor);

  onnx::ModelProto model;
  std::string path;                                    // Empty for a model from memory.
  std::map<std::string, int64_t> external_bytes = {};  // Read so far, from each file.
};

enum class ImportFor {
  kRunning,    // Each initialiser is a constant, and the file gives its data up.
  kRewriting,  // Those that the caller may override are inputs, and the file stays whole.
};

Graph Import(OnnxFile* file, ImportFor purpose);

// Whether the domain is that of ONNX's own operators.
bool IsStandard(const std::string& domain);

// The version of those that is imported, or 0.
int StandardOpset(const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& imports);

// The declared dtype and shape; UNDEFINED for anything but a tensor.
Port PortOf(const std::string& name, const onnx::TypeProto& declared);

// Visits the graphs in a node's attributes, and those within them.
void ForEachSubgraph(onnx::NodeProto* node, FunctionRef<void(onnx::GraphProto*)> visit);

}  // namespace phi::inline v1::graph
