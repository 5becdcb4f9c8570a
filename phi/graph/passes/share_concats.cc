#include <map>
#include <ranges>

#include "phi/graph/ops/op.h"
#include "phi/graph/passes/passes.h"

namespace phi::inline v1::graph {

std::map<ValueId, ValueId> FindLongestConcats(const Graph& graph) {
  // A trie of the lists of inputs. Its first entries stand for the empty list, one for each axis.
  std::map<std::pair<int, ValueId>, int> children;
  std::vector<ValueId> extended_by(kMaxRank, kNoValue);  // The first Concat with more after it.
  const auto child = [&](int list, ValueId input) {
    const auto [entry, is_new] = children.try_emplace({list, input}, extended_by.size());
    if (is_new) extended_by.push_back(kNoValue);
    return entry->second;
  };

  // A Concat's result is spelled in two ways: as its inputs, and as itself.
  std::map<ValueId, std::pair<int, int>> spellings;
  std::map<ValueId, int> places{{kNoValue, std::ssize(graph.nodes)}};
  for (int place = 0; place < std::ssize(graph.nodes); ++place) {
    const Node& node = graph.nodes[place];
    if (node.op != "Concat") continue;
    const Op op(graph, node);
    const int axis = CheckAxis(op.Int("axis"), op.rank());
    int list = child(axis, node.inputs[0]);
    for (const ValueId input : node.inputs | std::views::drop(1)) {
      if (extended_by[list] == kNoValue) extended_by[list] = node.outputs[0];
      list = child(list, input);
    }
    spellings[node.outputs[0]] = {list, child(axis, node.outputs[0])};
    places[node.outputs[0]] = place;
  }

  std::map<ValueId, ValueId> longest;
  for (const auto& [start, unused] : spellings) {
    std::vector<ValueId> path;
    ValueId value = start;
    while (!longest.contains(value)) {
      path.push_back(value);
      const auto [as_inputs, as_itself] = spellings[value];
      const ValueId next = std::ranges::min(extended_by[as_inputs], extended_by[as_itself], {},
                                            [&](ValueId result) { return places[result]; });
      if (next == kNoValue) longest[value] = value;
      if (next != kNoValue) value = next;
    }
    for (const ValueId passed : path) longest[passed] = longest[value];
  }
  return longest;
}

}  // namespace phi::inline v1::graph
