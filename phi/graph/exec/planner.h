#pragma once

#include "phi/graph/exec/convolutions.h"
#include "phi/graph/model.h"

namespace phi::inline v1::graph {

// For each input of the graph: whether its elements, and not only its shape, decide a plan.
std::vector<bool> FindPlannedInputs(const Graph& graph);

// Fuses, assigns layouts and lowers. Each input of the graph has dims, and those that
// FindPlannedInputs names are constants.
Program MakeProgram(Graph graph, const ModelOptions& options, const Contexts& contexts,
                    Budget budget, ConvolutionEmitter* convolutions);

}  // namespace phi::inline v1::graph
