#pragma once

#include <vector>

#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {

// A value as another one under renamed axes: what is left of a chain of Transposes.
struct Alias {
  // The order of the root that is `order` of this value, and back.
  Order ToRoot(const Order& order) const { return Permuted(axes, order); }
  Order FromRoot(const Order& order) const { return Permuted(InversePermutation(axes), order); }

  ValueId root;
  Order axes;  // The root's axis for each of the value's; empty where the rank is unknown.
};

struct Layouts {
  std::vector<Alias> aliases;  // For each value.
  std::vector<Order> orders;   // For each node; empty where its rank is unknown.
  // For each node: whether its first input was expected to arrive in that order already.
  std::vector<bool> follows_input;
};

// Gives each node an order, so that few bytes have to be moved between them. `rules` has one entry
// for each node. All but kAsWritten need the ranks of the node's values, though not their extents.
//
// Nodes start as written, or with `start_from_inputs` in the order of their input. Then, from each
// value that has to be moved, another order floods through the nodes that allow any, for as far as
// makes the total least. That repeats while the total strictly falls, within a bound on the work.
Layouts AssignLayouts(const Graph& graph, const std::vector<LayoutRule>& rules,
                      bool start_from_inputs);

// The orders in which a node of this rule and order has an input or an output, of known rank.
Order InputOrder(const Op& op, LayoutRule rule, const Order& order, int index);
Order OutputOrder(const Op& op, LayoutRule rule, const Order& order, int index);

}  // namespace phi::inline v1::graph
