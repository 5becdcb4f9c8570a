#pragma once

#include <oneapi/dnnl/dnnl.hpp>

#include "phi/core/dense_tensor.h"

namespace phi::inline v1 {

// How a tensor tagged ONEDNN lies in memory. Its dims, like the descriptor's, are in NCHW order,
// whichever layout its user sees.
class PHI_API OneDNNLayout final : public OpaqueLayout {
 public:
  // The layout of `x`. Throws where `x` is plain.
  static const OneDNNLayout& Of(const DenseTensor& x);

  // Declares that `tensor`, with or without storage, is laid out as `desc`: any plain or blocked
  // descriptor of the tensor's dtype and dims. A tensor of rank 0 is described as [1].
  static void Attach(DenseTensor* tensor, const dnnl::memory::desc& desc, DataLayout user_layout);

  const dnnl::memory::desc& desc() const { return desc_; }
  DataLayout user_layout() const { return user_layout_; }
  int64_t bytes() const override { return static_cast<int64_t>(desc_.get_size()); }

 private:
  OneDNNLayout(dnnl::memory::desc desc, DataLayout user_layout)
      : desc_(std::move(desc)), user_layout_(user_layout) {}

  dnnl::memory::desc desc_;
  DataLayout user_layout_;
};

}  // namespace phi::inline v1
