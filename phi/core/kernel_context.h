#pragma once

#include <any>
#include <cstddef>
#include <utility>
#include <vector>

#include "phi/core/device_context.h"

namespace phi::inline v1 {

// The arguments of a boxed call, for callers that do not know a kernel's signature when they are
// compiled. Inputs, attributes and outputs are each listed in the kernel's order.
class KernelContext {
 public:
  explicit KernelContext(const DeviceContext* dev_ctx) : dev_ctx_(dev_ctx) {}

  // Null stands for an absent optional input.
  void EmplaceBackInput(const DenseTensor* input) { inputs_.push_back(input); }
  void EmplaceBackAttr(std::any attribute) { attributes_.push_back(std::move(attribute)); }
  void EmplaceBackOutput(DenseTensor* output) { outputs_.push_back(output); }

  const DeviceContext& GetDeviceContext() const { return *dev_ctx_; }
  size_t InputsSize() const { return inputs_.size(); }
  size_t AttrsSize() const { return attributes_.size(); }
  size_t OutputsSize() const { return outputs_.size(); }

  void CheckCounts(size_t inputs, size_t attributes, size_t outputs) const {
    PADDLE_ENFORCE(
        InputsSize() == inputs && AttrsSize() == attributes && OutputsSize() == outputs,
        errors::InvalidArgument(
            "the kernel takes %d inputs, %d attributes and %d outputs, not %d, %d and %d", inputs,
            attributes, outputs, InputsSize(), AttrsSize(), OutputsSize()));
  }

  const DenseTensor* OptionalInputAt(size_t index) const { return inputs_.at(index); }
  const DenseTensor& InputAt(size_t index) const {
    PADDLE_ENFORCE_NOT_NULL(inputs_.at(index), errors::InvalidArgument("input %d is null", index));
    return *inputs_[index];
  }
  template <typename T>
  const T& AttrAt(size_t index) const {
    const T* value = std::any_cast<T>(&attributes_.at(index));
    PADDLE_ENFORCE_NOT_NULL(
        value, errors::InvalidType("attribute %d is not of the type that the kernel takes", index));
    return *value;
  }
  DenseTensor* MutableOutputAt(size_t index) const { return outputs_.at(index); }

 private:
  const DeviceContext* dev_ctx_;
  std::vector<const DenseTensor*> inputs_;
  std::vector<std::any> attributes_;
  std::vector<DenseTensor*> outputs_;
};

}  // namespace phi::inline v1
