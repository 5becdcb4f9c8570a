#pragma once

#include <algorithm>

#include "phi/backends/onednn/onednn_context.h"
#include "phi/kernels/conv/conv_plan.h"
#include "phi/kernels/onednn/conv/epilogue.h"

namespace phi::inline v1::onednn {

// The frame of our own float32 algorithms: independent tasks, and a private part of
// the workspace for each worker.
class VectorPlan : public ConvPlan {
 public:
  int64_t workspace_bytes() const final;
  bool adds_in_place() const final { return problem().residual == Residual::kBeforeActivation; }
  void Run(const DeviceContext& dev_ctx, const ConvBuffers& buffers) const final;

  // The context's threads, or fewer where there is too little work to share.
  static int WorkersFor(const CPUContext& dev_ctx, const ConvProblem& problem);

 protected:
  VectorPlan(const CPUContext& dev_ctx, const ConvProblem& problem, const ConvWeights& weights);

  int workers() const { return workers_; }
  void SetTasks(int64_t tasks, int64_t scratch_floats);
  // `scratch` starts on a cache line.
  virtual void RunTask(int64_t task, const float* x, const Epilogue& epilogue,
                       float* scratch) const = 0;

  // Takes the weights' form `format`, of `floats` values, which `pack` writes if it is new.
  void UsePacked(const CPUContext& dev_ctx, const ConvWeights& weights, const std::string& format,
                 int64_t floats, FunctionRef<void(float*)> pack);
  const float* packed() const { return static_cast<const float*>(packed_.get()); }

 private:
  const void* bias_;
  std::shared_ptr<const void> packed_;
  int workers_;
  int64_t tasks_ = 0;
  int64_t scratch_floats_ = 0;
};

// The start of part `index`, when `total` is cut into `parts` that differ by at most one.
constexpr int64_t PartStart(int64_t total, int64_t parts, int64_t index) {
  return total / parts * index + total % parts * index / parts;
}

}  // namespace phi::inline v1::onednn
