#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "phi/backends/cpu/thread_pool.h"
#include "phi/core/allocator.h"
#include "phi/graph/graph.h"
#include "phi/graph/limits.h"

namespace phi::inline v1::graph {

// How values lie inside a model. Its inputs and outputs are always as it declares them.
enum class ModelLayout {
  kChannelsLast,  // Convolutions and pools; the rest lie so that the fewest bytes are moved.
  kAsWritten,
};

// "auto" and "NHWC" give kChannelsLast, and "NCHW" kAsWritten.
PHI_API ModelLayout ParseModelLayout(std::string_view name);

struct ModelOptions {
  ModelLayout layout = ModelLayout::kChannelsLast;
  // Without the passes, nothing is fused, no weight is changed, and every Transpose moves its data.
  bool run_passes = true;
  // Null stands for the library's own. What the host passes must outlive the model.
  Allocator* allocator = nullptr;
  ThreadPool* thread_pool = nullptr;
  // The bytes of constants that loading, or one plan, may compute, besides a multiple of the
  // weights.
  int64_t folding_allowance = kFoldingAllowance;
};

using NamedTensors = std::map<std::string, DenseTensor, std::less<>>;

// A network that is ready to run on the CPU. It plans once for each set of input shapes, and keeps
// the recent plans. Any threads may run it at once.
class PHI_API Model {
 public:
  // Throws one error that lists the nodes that cannot run.
  explicit Model(Graph graph, const ModelOptions& options = {});

  const std::vector<Port>& inputs() const;
  const std::vector<Port>& outputs() const;

  // The inputs may have any strides. The results are in the order of outputs(), dense, and the
  // caller's own.
  std::vector<DenseTensor> Run(const NamedTensors& inputs) const;

  // Each step's kernel and layout, and the transposes that are left: for the latest run, or before
  // the first for the declared shapes, with an open batch taken as 1 and other open extents as 224.
  std::string Explain() const;
  // The same for these inputs, without running.
  std::string Explain(const NamedTensors& inputs) const;
  // The same with each step's median time over a few runs.
  std::string Profile(const NamedTensors& inputs) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace phi::inline v1::graph
