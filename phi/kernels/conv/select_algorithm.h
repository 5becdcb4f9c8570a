#pragma once

#include <limits>
#include <string>
#include <vector>

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1 {

// The algorithms of the context's back end that can run `problem`, the heuristic's choice first.
PHI_API std::vector<ConvAlgorithm> ListConvAlgorithms(const DeviceContext& dev_ctx,
                                                      const ConvProblem& problem, WeightUse use);

// The algorithm called `name`; with no name, the winner of an earlier search or the heuristic's.
// One that does not apply is an error that lists those that do.
PHI_API ConvAlgorithm SelectConvAlgorithm(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                          const std::string& name, WeightUse use);

// The algorithm's plan, or for an empty batch one that does nothing.
PHI_API std::unique_ptr<ConvPlan> PrepareConv(const DeviceContext& dev_ctx,
                                              const ConvAlgorithm& algorithm,
                                              const ConvProblem& problem,
                                              const ConvWeights& weights);

struct ConvSearchLimits {
  // For the timed runs of all algorithms together. Each runs at least once, however long it takes.
  double seconds = 0.25;
  int64_t workspace_bytes = std::numeric_limits<int64_t>::max();
};

struct ConvTiming {
  std::string name;
  double seconds;
  int64_t workspace_bytes;
};

// Times each algorithm within the limits on the dense `x`, returns them fastest first, and
// remembers the fastest for this geometry, back end and thread count.
PHI_API std::vector<ConvTiming> SearchConvAlgorithms(const DeviceContext& dev_ctx,
                                                     const ConvProblem& problem, const void* x,
                                                     const ConvWeights& weights,
                                                     const ConvSearchLimits& limits);

// What a plan or a choice depends on, for caches.
struct PHI_API ConvKey {
  ConvKey(const DeviceContext& dev_ctx, const ConvProblem& conv);

  ConvProblem problem;
  Backend backend;
  int parallelism;  // The thread count, or the GPU's number.

  friend bool operator==(const ConvKey& a, const ConvKey& b) = default;
  struct Hash {
    size_t operator()(const ConvKey& key) const { return key.problem.Hash(); }
  };
};

}  // namespace phi::inline v1
