#pragma once

#include <map>

#include "phi/graph/exec/convolutions.h"
#include "phi/graph/exec/program_builder.h"
#include "phi/graph/ops/op.h"

namespace phi::inline v1::graph {

// What the nodes of one graph share while they become steps.
struct LoweringState {
  // A Concat's result that later ones extend, and how far along the axis it is written.
  struct Growing {
    View whole;
    int64_t filled = 0;
  };

  const View& ViewOf(const Graph& graph, ValueId value);

  ProgramBuilder program;
  ConvolutionEmitter& convolutions;
  std::map<ValueId, ValueId> longest_concats = {};  // A Concat that is not here stands alone.
  std::map<ValueId, View> views = {};
  std::map<ValueId, Growing> growing = {};
};

// One node on its way to steps. Views have the model's own axes; a kernel is handed them permuted
// into the order in which they lie, or are to lie.
class Lowering : public Op {
 public:
  Lowering(const Op& op, LoweringState* state, Order order)
      : Op(op), state_(*state), order_(std::move(order)) {}

  LoweringState& state() const { return state_; }
  ProgramBuilder& program() const { return state_.program; }
  // The layout that was chosen for the node.
  const Order& order() const { return order_; }
  // Where an axis lies in that order.
  int PlaceOf(int axis) const { return InversePermutation(order_).at(axis); }

  // Empty for an input that is left out.
  View In(int index = 0) const;
  // The fused residual, if there is one.
  View ResidualIn() const;
  void SetOut(int index, const View& view) const;
  void SetOut(const View& view) const { SetOut(0, view); }

  // A kernel whose inputs broadcast against each other, run in the node's order.
  View Elementwise(Call call) const;
  View Cast(const View& view, DataType dtype) const;

 private:
  LoweringState& state_;
  Order order_;
};

}  // namespace phi::inline v1::graph
