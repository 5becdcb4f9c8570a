#pragma once

#include <span>
#include <string_view>

#include "phi/graph/ops/lowering.h"

// An operator is one row, which lies beside its rules in the file of its family.
namespace phi::inline v1::graph {

inline constexpr float kDefaultEpsilon = 1e-5F;  // Of ONNX's normalisations.

// Operators that only the passes write.
inline constexpr std::string_view kLinear = "phi.Linear";          // x, weights [out, in], bias.
inline constexpr std::string_view kActivation = "phi.Activation";  // Node::activation.
inline constexpr std::string_view kShuffle = "phi.Shuffle";        // Reshape, Transpose, Reshape.

// The dtypes that the first input may have.
enum class Types { kFloat, kNumber, kCastable, kAny };

enum class LayoutRule {
  kAsWritten,     // Reads and writes C order.
  kChannelsLast,  // The first input, a residual and the result do, where the model may choose.
  kElementwise,   // Works in any order, which all inputs share as they broadcast.
  kKeepsAxes,     // Works in any order, which the first input and the results share.
  kTranspose,     // Renames axes, and moves nothing.
  kRewrites,      // Reads any order and writes any other, at the same cost.
};

using Shapes = std::vector<Dims>;
inline constexpr int kMany = 1 << 30;

struct OpInfo {
  std::string_view name;
  struct {
    int least_inputs;
    int most_inputs;
    int most_outputs = 1;
  } arity;
  Types types;
  LayoutRule layout;
  // The shape rule: checks the inputs, and gives the dims of the outputs.
  Shapes (*infer)(const Op&);
  void (*lower)(const Lowering&);
  // The kernel that does its work, where fusion could take that over.
  std::string_view kernel = {};
  // As "axis mode=edge|reflect": the names, and where only some values are allowed, those.
  std::string_view attributes = {};
  // Bit i is set where the elements of input i decide shapes, so that a plan holds for them alone.
  unsigned planned_inputs = 0;
  // Checks what `attributes` cannot express, and gives the outputs' dtypes. Without it, all have
  // the first input's.
  std::vector<DataType> (*check)(const Op&) = nullptr;
  // Rewrites an ONNX node of the rule kKeepsAxes for inputs that are transposed by the order.
  void (*reorder)(const Order&, Graph*, Node*) = nullptr;
};

// Null for an unknown operator.
const OpInfo* FindOp(std::string_view name);
// For a graph that has passed CheckGraph.
inline const OpInfo& InfoOf(const Node& node) { return *FindOp(node.op); }

std::span<const OpInfo> ActivationOps();
std::span<const OpInfo> ArithmeticOps();
std::span<const OpInfo> ConstantOps();
std::span<const OpInfo> ConvolutionOps();
std::span<const OpInfo> MatrixOps();
std::span<const OpInfo> NormalizationOps();
std::span<const OpInfo> PadOps();
std::span<const OpInfo> ReshapeOps();
std::span<const OpInfo> ResizeOps();
std::span<const OpInfo> SliceOps();

// Rules that several families and passes share.
Shapes SameShape(const Op& op);
// Whether the node is, or was written as, a Gemm from before opset 29, whose A has rank 2.
bool TakesOnlyAMatrix(const Op& op);
void PassThrough(const Lowering& op);
void KeepNode(const Order& order, Graph* graph, Node* node);
void ReorderAxis(const Order& order, int64_t default_axis, const Graph& graph, Node* node);
// Sets what Op::IntsOrInput reads: an input from opset `since` on, an attribute before.
void SetIntsOrInput(const char* name, int index, int since, const Dims& values, Graph* graph,
                    Node* node);
// Where `axes` lie in `order`.
Dims PlacesOf(const std::vector<int>& axes, const Order& order);

// What the node computes, if a kernel can apply that to its result.
std::optional<Activation> ActivationOf(const Op& op);
// The rank of the order that the node works in; 0 where it is unknown.
int FrameRank(const Op& op);
Constant ValueOfConstant(const Op& op);
Order PermOf(const Op& transpose);
// The axes that the node removes from its result.
std::vector<int> DroppedAxes(const Op& op);
// The dims of an elementwise input, with the ones that opset 6 may imply after them.
Dims BroadcastingDims(const Op& op, int index);

}  // namespace phi::inline v1::graph
