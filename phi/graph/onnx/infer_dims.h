#pragma once

#include <onnx/onnx_pb.h>

#include "phi/graph/graph.h"

namespace phi::inline v1::graph {

// Gives the values of `graph`, which was imported from `model`, the dtypes and dims that follow
// from its inputs by ONNX's rules. Other declared shapes are often left over from an edit. What
// follows an unknown or malformed node, or one with subgraphs, stays unknown.
void InferDims(onnx::ModelProto* model, Graph* graph);

}  // namespace phi::inline v1::graph
