#pragma once

#include "phi/graph/graph.h"

namespace phi::inline v1::graph {

// Bounds the constants that are computed before a model runs, so that a small file cannot take all
// memory or time. It counts bytes, in floating point so that no product of extents overflows it.
class Budget {
 public:
  // What reading a byte, or one multiply-add, counts as.
  static constexpr double kOperation = 1.0 / 16;

  explicit Budget(double bytes) : limit_(bytes) {}
  // The allowance, and more in proportion to the graph's weights.
  Budget(const Graph& graph, int64_t allowance);

  double limit() const { return limit_; }
  // For work that can be left undone. Spends nothing where too little is left.
  bool TrySpend(double bytes);
  // Throws ResourceExhausted where too little is left.
  void Spend(double bytes);

 private:
  double limit_;
  double spent_ = 0;
};

}  // namespace phi::inline v1::graph
