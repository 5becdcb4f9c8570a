#include "phi/graph/budget.h"

#include <cmath>

#include "phi/graph/limits.h"

namespace phi::inline v1::graph {
namespace {

double BytesOfWeights(const Graph& graph) {
  double bytes = 0;
  for (const Value& value : graph.values) {
    if (value.constant != nullptr) bytes += value.constant->nbytes();
  }
  for (const Node& node : graph.nodes) {
    for (const auto& [name, attribute] : node.attributes) {
      const auto* tensor = std::get_if<Constant>(&attribute);
      if (tensor != nullptr && *tensor != nullptr) bytes += (*tensor)->nbytes();
    }
  }
  return bytes;
}

}  // namespace

Budget::Budget(const Graph& graph, int64_t allowance)
    : limit_(allowance + kFoldedBytesPerWeightByte * BytesOfWeights(graph)) {}

bool Budget::TrySpend(double bytes) {
  if (spent_ + bytes > limit_) return false;
  spent_ += bytes;
  return true;
}

void Budget::Spend(double bytes) {
  PADDLE_ENFORCE(TrySpend(bytes),
                 errors::ResourceExhausted("computing the model's constants takes over %d MiB, or "
                                           "as much work, which is the limit for its size",
                                           std::llround(limit_ / (1 << 20))));
}

}  // namespace phi::inline v1::graph
