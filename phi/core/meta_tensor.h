#pragma once

#include "phi/core/dense_tensor.h"

namespace phi::inline v1 {

// A tensor as a shape rule sees it: dims, dtype and layout, but no data.
class MetaTensor {
 public:
  MetaTensor(DenseTensor* tensor) : tensor_(tensor) {}
  // An input: shape rules take it as `const MetaTensor&`, which has no setter.
  MetaTensor(const DenseTensor& tensor) : tensor_(const_cast<DenseTensor*>(&tensor)) {}

  const DDim& dims() const { return tensor_->dims(); }
  int64_t numel() const { return tensor_->numel(); }
  DataType dtype() const { return tensor_->dtype(); }
  DataLayout layout() const { return tensor_->layout(); }

  void set_dims(const DDim& dims) { tensor_->Resize(dims); }
  void set_dtype(DataType dtype) { tensor_->set_type(dtype); }
  void set_layout(DataLayout layout) { tensor_->set_layout(layout); }

  // Makes this the output of `op`. Borrowed storage must match already, and keeps its strides and
  // its tag; shared storage that does not match is let go, so that its other users keep theirs.
  void SetOutput(const char* op, DataType dtype, const DDim& dims, DataLayout layout) {
    const bool matches = tensor_->initialized() && dtype == this->dtype() && dims == this->dims();
    if (tensor_->is_borrowed()) {
      PADDLE_ENFORCE_EQ(dtype, this->dtype(),
                        errors::InvalidType("%s: out has dtype %s, but the result has %s", op,
                                            this->dtype(), dtype));
      PADDLE_ENFORCE(matches, errors::InvalidArgument("%s: out has shape %s, but the result has %s",
                                                      op, this->dims(), dims));
    } else if (matches && tensor_->opaque_layout() == nullptr) {
      tensor_->set_layout(layout);
    } else {
      *tensor_ = DenseTensor(dtype, dims, layout);
    }
  }

 private:
  DenseTensor* tensor_;
};

}  // namespace phi::inline v1
