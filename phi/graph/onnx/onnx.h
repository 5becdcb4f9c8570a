#pragma once

#include <string>
#include <string_view>

#include "phi/graph/graph.h"

namespace phi::inline v1::graph {

// Reads an ONNX model, with its local functions inlined. External data must lie within the model's
// folder. An initialiser is a constant, whether or not it is listed as an input too.
PHI_API Graph LoadOnnx(const std::string& path);

// The same from memory, where there is no folder for external data.
PHI_API Graph ParseOnnx(std::string_view bytes);

struct TransposeCounts {
  int64_t before = 0;
  int64_t after = 0;
};

// Writes the model to `destination` without the Transposes that it does not need, as one file of
// standard ONNX with the same opset, inputs and outputs. An unknown operator keeps the layout that
// it had. On an error an existing `destination` is as it was.
PHI_API TransposeCounts OptimizeOnnx(const std::string& source, const std::string& destination);

}  // namespace phi::inline v1::graph
