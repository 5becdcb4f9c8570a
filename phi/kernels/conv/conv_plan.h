#pragma once

#include <functional>
#include <memory>
#include <string>

#include "phi/kernels/conv/conv_weights.h"

namespace phi::inline v1 {

// Dense arrays in the problem's layout, on the context's place. `out` overlaps no other,
// except as the plan's adds_in_place() allows.
struct ConvBuffers {
  const void* x = nullptr;
  const void* residual = nullptr;  // Null where the problem has none.
  void* out = nullptr;
  void* workspace = nullptr;  // Holds the plan's workspace_bytes().
};

// One algorithm, made ready for one problem and one set of weights, which must outlive it.
// It is immutable, so any threads may run it at once.
class PHI_API ConvPlan {
 public:
  virtual ~ConvPlan() = default;

  const ConvProblem& problem() const { return problem_; }
  virtual int64_t workspace_bytes() const = 0;
  // Whether `out` may be the residual itself.
  virtual bool adds_in_place() const { return false; }
  // The context is of the back end that made the plan.
  virtual void Run(const DeviceContext& dev_ctx, const ConvBuffers& buffers) const = 0;

 protected:
  explicit ConvPlan(const ConvProblem& problem) : problem_(problem) {}

 private:
  ConvProblem problem_;
};

// Whether packing the weights is paid for by one run, or shared among many.
enum class WeightUse : uint8_t { kOnce, kRepeated };

struct ConvAlgorithm {
  using Prepare = std::function<std::unique_ptr<ConvPlan>(const DeviceContext&, const ConvProblem&,
                                                          const ConvWeights&)>;
  std::string name;
  Prepare prepare;  // Never sees an empty batch.
};

}  // namespace phi::inline v1
