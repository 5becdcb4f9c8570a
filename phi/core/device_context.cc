#include "phi/core/device_context.h"

#include <algorithm>

namespace phi::inline v1 {

DeviceContext::~DeviceContext() = default;

void* DeviceContext::Alloc(DenseTensor* tensor, DataType dtype) const {
  PADDLE_ENFORCE(tensor->is_writable(), errors::InvalidArgument("the output is read-only"));
  PADDLE_ENFORCE(!tensor->initialized() || tensor->place() == place_,
                 errors::InvalidArgument("the output is on %s, but the context is on %s",
                                         tensor->place(), place_));
  tensor->set_type(dtype);
  if (!tensor->initialized()) tensor->Attach(AllocBytes(tensor->span().end), place_);
  return tensor->data();
}

std::shared_ptr<void> DeviceContext::AllocBytes(int64_t bytes) const {
  std::shared_ptr<void> memory = allocator_->Allocate(std::max<int64_t>(bytes, 1));
  PADDLE_ENFORCE_NOT_NULL(
      memory, errors::ResourceExhausted("out of memory: %d bytes on %s", bytes, place_));
  return memory;
}

void DeviceContext::CheckInput(const char* op, const char* name, const DenseTensor& tensor) const {
  PADDLE_ENFORCE(tensor.initialized(), errors::InvalidArgument("%s: %s has no storage", op, name));
  PADDLE_ENFORCE_EQ(tensor.place(), place_,
                    errors::InvalidArgument("%s: %s is on %s, but the %s back end runs on %s", op,
                                            name, tensor.place(), backend_, place_));
  PADDLE_ENFORCE(tensor.opaque_layout() == nullptr || backend_ == Backend::ONEDNN,
                 errors::InvalidArgument("%s: %s is in oneDNN's layout, which the %s back end "
                                         "cannot read",
                                         op, name, backend_));
}

}  // namespace phi::inline v1
