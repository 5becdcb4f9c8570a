#pragma once

#include <onnx/onnx_pb.h>

namespace phi::inline v1::graph {

// Replaces each call of a local function with its body. It first works out what that would add,
// which can be exponential in the size of the file, and throws where that is past the limits.
void InlineFunctions(onnx::ModelProto* model);

}  // namespace phi::inline v1::graph
