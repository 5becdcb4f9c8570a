#include "phi/graph/passes/assign_layouts.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

namespace phi::inline v1::graph {
namespace {

// What a move costs besides its bytes, so that fewer moves win a tie.
constexpr double kBytesPerCall = 256;
constexpr double kGuessedExtent = 16;

// These keep the search linear in the size of the graph. Networks stay far below them.
constexpr int64_t kVisitsPerEnd = 64;    // By all floods together.
constexpr int64_t kVisitsPerFlood = 64;  // Once those are used up.

bool AllowsAnyOrder(LayoutRule rule) {
  return rule == LayoutRule::kElementwise || rule == LayoutRule::kKeepsAxes ||
         rule == LayoutRule::kRewrites;
}

// Whether the input lies as the node does. The others are parameters, and are read as written.
bool SharesOrder(const Op& op, LayoutRule rule, int index) {
  const bool is_residual = op.node().residual != Residual::kNone && index == op.input_count() - 1;
  return rule == LayoutRule::kElementwise ||
         (rule != LayoutRule::kAsWritten && (index == 0 || is_residual));
}

class Solver {
 public:
  Solver(const Graph& graph, const std::vector<LayoutRule>& rules)
      : graph_(graph),
        rules_(rules),
        by_root_(graph.values.size()),
        keys_(graph.values.size()),
        by_node_(rules.size()) {
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
      layouts_.aliases.push_back({id, AsWritten(id)});
    }
    layouts_.orders.resize(rules.size());
  }

  Layouts Solve(bool start_from_inputs) && {
    for (const Port& input : graph_.inputs) Connect({-1, input.value, true});
    for (int node = 0; node < std::ssize(rules_); ++node) Start(node, start_from_inputs);
    for (const Port& output : graph_.outputs) Connect({-1, output.value, false});
    visits_left_ = kVisitsPerEnd * std::ssize(ends_);
    while (visits_left_ > 0 && FloodFromEachRoot())
      visits_left_ -= std::ssize(ends_) + kVisitsPerFlood;
    for (int node = 0; node < std::ssize(rules_); ++node) {
      const End* first = by_node_[node].empty() ? nullptr : by_node_[node][0];
      layouts_.follows_input.push_back(first != nullptr && first->index == 0 && !first->writes &&
                                       first->steers &&
                                       first->key == by_root_[first->root][0]->key);
    }
    return std::move(layouts_);
  }

 private:
  // Where a node, or the graph's caller, reads or writes a value. A root's writer is its first end.
  struct End {
    int node;
    ValueId value;
    bool writes;
    int index = -1;       // Negative where the order is always as written.
    bool steers = false;  // Whether the node can take its order from here.
    ValueId root = kNoValue;
    Order order = {};  // Of the root's axes.
    Order key = {};    // The same, less those of extent 1.
  };

  Order AsWritten(ValueId value) const {
    const std::optional<Dims>& dims = graph_.values[value].dims;
    return IdentityAxes(dims ? Rank(*dims) : 0);
  }

  void Refresh(End* end) const {
    Order order = AsWritten(end->value);
    if (end->index >= 0) {
      order = (end->writes ? OutputOrder : InputOrder)({graph_, graph_.nodes[end->node]},
                                                       rules_[end->node],
                                                       layouts_.orders[end->node], end->index);
    }
    end->order = layouts_.aliases[end->value].ToRoot(order);
    end->key = WithoutUnitAxes(end->order, *graph_.values[end->root].dims);
  }

  void Connect(End end) {
    if (end.value == kNoValue) return;
    end.root = layouts_.aliases[end.value].root;
    const Value& root = graph_.values[end.root];
    if (!root.dims || root.constant != nullptr) return;  // Constants are moved once, for free.
    if (end.index >= 0) {
      end.steers =
          AllowsAnyOrder(rules_[end.node]) && root.dims->size() == layouts_.orders[end.node].size();
    }
    Refresh(&end);
    ++keys_[end.root][end.key];
    by_root_[end.root].push_back(&ends_.emplace_back(end));
    if (end.node >= 0) by_node_[end.node].push_back(&ends_.back());
  }

  // That of the node's largest input of its own rank.
  Order OrderOfInputs(const Op& op, LayoutRule rule) const {
    Order order = IdentityAxes(FrameRank(op));
    double largest = 0;
    for (int index = 0; index < op.input_count() && SharesOrder(op, rule, index); ++index) {
      const Alias& alias = layouts_.aliases[op.node().inputs[index]];
      if (by_root_[alias.root].empty() || alias.axes.size() != order.size()) continue;
      if (Bytes(alias.root) <= largest) continue;
      largest = Bytes(alias.root);
      order = alias.FromRoot(by_root_[alias.root][0]->order);
    }
    return order;
  }

  void Start(int index, bool start_from_inputs) {
    const Node& node = graph_.nodes[index];
    const Op op(graph_, node);
    const LayoutRule rule = rules_[index];
    if (rule == LayoutRule::kTranspose) {
      const Alias& input = layouts_.aliases[node.inputs[0]];
      layouts_.aliases[node.outputs[0]] = {input.root, input.ToRoot(PermOf(op))};
      return;
    }
    layouts_.orders[index] = rule == LayoutRule::kChannelsLast ? ChannelsLast(FrameRank(op))
                             : AllowsAnyOrder(rule) && start_from_inputs
                                 ? OrderOfInputs(op, rule)
                                 : IdentityAxes(FrameRank(op));
    for (int at = 0; at < op.input_count() && rule != LayoutRule::kRewrites; ++at) {
      Connect({index, node.inputs[at], false, SharesOrder(op, rule, at) ? at : -1});
    }
    for (const ValueId value : node.captures) Connect({index, value, false});
    for (int at = 0; at < std::ssize(node.outputs); ++at) {
      Connect({index, node.outputs[at], true, rule != LayoutRule::kAsWritten ? at : -1});
    }
  }

  double Bytes(ValueId root) const {
    const Value& value = graph_.values[root];
    double bytes = value.dtype != DataType::UNDEFINED ? SizeOf(value.dtype) : sizeof(float);
    for (const int64_t extent : *value.dims) bytes *= extent >= 0 ? extent : kGuessedExtent;
    return std::min(bytes, 1e13) + kBytesPerCall;  // So that sums of these stay exact.
  }

  // One move for each order that some reader wants, other than the writer's.
  double Cost(ValueId root) const {
    const int64_t orders = std::ssize(keys_[root]);
    return orders > 1 ? (orders - 1) * Bytes(root) : 0;
  }

  // Returns the change in the total cost.
  double SetOrder(int node, const Order& order) {
    layouts_.orders[node] = order;
    double change = 0;
    for (End* end : by_node_[node]) {
      change -= Cost(end->root);
      std::map<Order, int>& keys = keys_[end->root];
      if (--keys[end->key] == 0) keys.erase(end->key);
      Refresh(end);
      ++keys[end->key];
      change += Cost(end->root);
    }
    return change;
  }

  bool FloodFromEachRoot() {
    bool improved = false;
    for (ValueId root = 0; root < std::ssize(by_root_); ++root) {
      std::set<Order> failed;
      for (size_t at = 0; at < by_root_[root].size() && Cost(root) > 0; ++at) {
        const Order order = by_root_[root][at]->order;
        if (!failed.insert(order).second || !Flood(root, order)) continue;
        improved = true;
        failed.clear();
      }
    }
    return improved;
  }

  bool Flood(ValueId first, const Order& first_order) {
    visits_left_ = std::max(visits_left_, kVisitsPerFlood);
    std::set<std::pair<ValueId, Order>> reached;
    std::deque<std::pair<ValueId, Order>> front{{first, first_order}};
    std::vector<std::pair<int, Order>> undo;
    std::set<int> visited;
    double change = 0;
    double best_change = 0;
    size_t best_length = 0;
    for (; !front.empty() && visits_left_ > 0; front.pop_front()) {
      const auto& [root, order] = front.front();
      if (!reached.insert(front.front()).second) continue;
      for (const End* end : by_root_[root]) {
        if (--visits_left_ < 0) break;
        if (!end->steers || end->order == order || !visited.insert(end->node).second) continue;
        visits_left_ -= std::ssize(by_node_[end->node]);
        if (visits_left_ < 0) break;
        undo.emplace_back(end->node, layouts_.orders[end->node]);
        change += SetOrder(end->node, layouts_.aliases[end->value].FromRoot(order));
        if (change < best_change)
          std::tie(best_change, best_length) = std::pair(change, undo.size());
        for (const End* next : by_node_[end->node]) {
          if (next->steers && next->root != root) front.emplace_back(next->root, next->order);
        }
      }
    }
    for (; undo.size() > best_length; undo.pop_back())
      SetOrder(undo.back().first, undo.back().second);
    return best_length > 0;
  }

  const Graph& graph_;
  const std::vector<LayoutRule>& rules_;
  Layouts layouts_;
  std::deque<End> ends_;
  std::vector<std::vector<End*>> by_root_;
  std::vector<std::map<Order, int>> keys_;  // For each root, how many of its ends have each key.
  std::vector<std::vector<End*>> by_node_;
  int64_t visits_left_ = 0;
};

}  // namespace

Order InputOrder(const Op& op, LayoutRule rule, const Order& order, int index) {
  return SharesOrder(op, rule, index) ? OrderOfLastAxes(order, op.rank(index))
                                      : IdentityAxes(op.rank(index));
}

Order OutputOrder(const Op& op, LayoutRule rule, const Order& order, int index) {
  Order kept = rule != LayoutRule::kAsWritten ? WithoutAxes(order, DroppedAxes(op)) : Order();
  const int rank = Rank(op.out_dims(index));
  return std::ssize(kept) == rank ? kept : IdentityAxes(rank);
}

Layouts AssignLayouts(const Graph& graph, const std::vector<LayoutRule>& rules,
                      bool start_from_inputs) {
  return Solver(graph, rules).Solve(start_from_inputs);
}

}  // namespace phi::inline v1::graph
