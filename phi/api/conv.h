#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "phi/core/kernel.h"
#include "phi/kernels/conv/select_algorithm.h"

namespace phi::inline v1 {

// The default context for convolving tensors like `x`: the GPU's, else oneDNN's where it has the
// dtype, else the CPU's.
PHI_API const DeviceContext& DefaultConvContext(const DenseTensor& x);

// A convolution over 1, 2 or 3 spatial axes. It keeps nothing of `w`, so it packs the weights on
// every call; Conv does so once.
PHI_API DenseTensor Convolve(const DenseTensor& x, const DenseTensor& w,
                             const std::optional<DenseTensor>& bias = {},
                             const ConvOptions& options = {});

// Runs on the context's back end. `out` may be empty, or any writable view of the right shape.
PHI_API void Convolve(const DeviceContext& dev_ctx, const DenseTensor& x, const DenseTensor& w,
                      const std::optional<DenseTensor>& bias,
                      const std::optional<DenseTensor>& residual, const ConvOptions& options,
                      DenseTensor* out);

// Times the algorithms that apply, fastest first. Later convolutions of this geometry that name no
// algorithm use the fastest.
PHI_API std::vector<ConvTiming> ConvFindAlgo(const DeviceContext& dev_ctx, const DenseTensor& x,
                                             const DenseTensor& w, const ConvOptions& options,
                                             const ConvSearchLimits& limits = {});

// A convolution for one input shape, with its kernel and algorithm chosen and its weights packed.
// Those that share `weights` share the packed forms too. Any threads may run it at once.
class PHI_API PreparedConv {
 public:
  // `x` needs no storage. `options` has the mode that `weights` was made with.
  PreparedConv(const DeviceContext& dev_ctx, std::shared_ptr<const ConvWeights> weights,
               const DenseTensor& x, const ConvOptions& options);

  const ConvProblem& problem() const { return plan_->problem(); }
  const std::string& algorithm() const { return options_.algorithm; }
  int64_t workspace_bytes() const { return plan_->workspace_bytes(); }
  bool adds_in_place() const { return plan_->adds_in_place(); }

  // Calls the registered conv2d or conv3d. It allocates and copies nothing where the tensors are
  // dense, `out` has storage that overlaps no input, and `workspace` holds workspace_bytes().
  // Where adds_in_place(), `out` may also be the residual itself.
  void Run(const DeviceContext& dev_ctx, const DenseTensor& x,
           const std::optional<DenseTensor>& residual, DenseTensor* out,
           void* workspace = nullptr) const;

 private:
  std::shared_ptr<const ConvWeights> weights_;
  ConvOptions options_;
  std::shared_ptr<const ConvPlan> plan_;
  const Kernel* kernel_;
};

// A convolution that owns a copy of its weights, and is prepared once for each recent input shape.
// Any threads may call it at once. Calls that name no context use the constructor's.
class PHI_API Conv {
 public:
  explicit Conv(const DenseTensor& w, const std::optional<DenseTensor>& bias = {},
                const ConvOptions& options = {})
      : Conv(DefaultConvContext(w), w, bias, options) {}
  Conv(const DeviceContext& dev_ctx, const DenseTensor& w, const std::optional<DenseTensor>& bias,
       const ConvOptions& options);

  DenseTensor operator()(const DenseTensor& x) const;
  // On any context of the same place.
  void operator()(const DeviceContext& dev_ctx, const DenseTensor& x,
                  const std::optional<DenseTensor>& residual, DenseTensor* out) const;

  // What runs for a plain input like `x`, which needs no storage.
  std::shared_ptr<const PreparedConv> Prepare(const DenseTensor& x) const;

 private:
  struct Shared;

  std::shared_ptr<const PreparedConv> Prepare(const DeviceContext& dev_ctx, const DenseTensor& x,
                                              const ConvOptions& options) const;

  std::shared_ptr<Shared> shared_;
};

}  // namespace phi::inline v1
