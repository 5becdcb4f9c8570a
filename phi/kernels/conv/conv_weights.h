#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "phi/core/device_context.h"
#include "phi/core/fork_safe_mutex.h"
#include "phi/core/function_ref.h"
#include "phi/infermeta/conv.h"

namespace phi::inline v1 {

// A convolution's weights and bias, and the packed forms that its plans share between input shapes.
// Safe across threads.
class PHI_API ConvWeights {
 public:
  // Shares the storage of dense tensors, which then must not change.
  ConvWeights(const DeviceContext& dev_ctx, const DenseTensor& w,
              const std::optional<DenseTensor>& bias, const ConvOptions& options);

  // Dense, and as they were given.
  const DenseTensor& w() const { return w_; }
  const std::optional<DenseTensor>& bias() const { return bias_; }
  const void* bias_data() const { return bias_ ? bias_->data() : nullptr; }
  // What algorithms correlate with: w, flipped for a true convolution. Dense [O, C / groups, ...].
  const DenseTensor& filter() const { return filter_; }

  // The form named `format`, which `pack` makes unless some plan still holds it.
  std::shared_ptr<const void> Packed(const std::string& format,
                                     FunctionRef<std::shared_ptr<const void>()> pack) const;

 private:
  DenseTensor w_;
  std::optional<DenseTensor> bias_;
  DenseTensor filter_;
  mutable ForkSafeMutex mutex_;
  mutable std::map<std::string, std::weak_ptr<const void>> packed_;
};

}  // namespace phi::inline v1
