#pragma once

#include "phi/graph/budget.h"
#include "phi/graph/exec/program.h"
#include "phi/graph/graph.h"

// The passes, in the order in which a model goes through them.
namespace phi::inline v1::graph {

// Gives every value its dtype. Throws one error that lists the nodes that cannot run.
void CheckGraph(Graph* graph);

// Computes the nodes that depend on constants alone.
void FoldConstants(const Contexts& contexts, Budget budget, Graph* graph);

// Turns products with constant weights into kLinear, and folds the batch norms, scales and shifts
// that follow them, or a convolution, into the weights. It stops where the budget ends.
void FoldWeights(Budget budget, Graph* graph);

// The rest happens for each plan, on a graph whose inputs have dims.

// Gives every value its dims, and computes whatever depends on constants and shapes alone.
void InferShapes(const Contexts& contexts, Budget* budget, Graph* graph);

// Replaces SiLU, GELU and HardSwish, where they are spelled out, with kActivation.
void RecognizeActivations(Graph* graph);

// Moves activations and residual sums into the nodes that produce their inputs.
void FuseEpilogues(Graph* graph);

// Replaces Reshape, Transpose, Reshape with kShuffle.
void FuseShuffles(Graph* graph);

// For the result of each Concat, that of the last of the Concats that each begin with the one
// before, as in a DenseNet's block.
std::map<ValueId, ValueId> FindLongestConcats(const Graph& graph);

// Whether fusion may do the node's work instead of its kernel: no plug-in has replaced that.
bool MayFuse(const Node& node);

// For a graph that is to be written as ONNX, and may hold any operators and unknown shapes:
// removes the Transposes that no node needs.
void RemoveTransposes(Graph* graph);

}  // namespace phi::inline v1::graph
