#include "phi/backends/onednn/onednn_layout.h"

#include "phi/backends/onednn/primitive.h"

namespace phi::inline v1 {

const OneDNNLayout& OneDNNLayout::Of(const DenseTensor& x) {
  const auto* layout = dynamic_cast<const OneDNNLayout*>(x.opaque_layout());
  PADDLE_ENFORCE_NOT_NULL(layout, errors::InvalidArgument("the tensor is not in oneDNN's layout"));
  return *layout;
}

void OneDNNLayout::Attach(DenseTensor* tensor, const dnnl::memory::desc& desc,
                          DataLayout user_layout) {
  PADDLE_ENFORCE(desc.get_format_kind() == dnnl::memory::format_kind::blocked &&
                     desc.get_submemory_offset() == 0,
                 errors::InvalidArgument("a tensor's memory descriptor must be plain or blocked, "
                                         "and no part of another"));
  const dnnl::memory::dims dims = desc.get_dims();
  PADDLE_ENFORCE_EQ(dims, vectorize(tensor->dims().empty() ? DDim{1} : tensor->dims()),
                    errors::InvalidArgument("the memory descriptor has shape %s, the tensor %s",
                                            DDim(dims), tensor->dims()));
  PADDLE_ENFORCE_EQ(
      desc.get_data_type(), onednn::ToOneDNNDataType(tensor->dtype()),
      errors::InvalidType("the memory descriptor's dtype is not the tensor's %s", tensor->dtype()));
  PADDLE_ENFORCE_NE(user_layout, DataLayout::ONEDNN,
                    errors::InvalidArgument("the layout that the user sees must be a plain one"));
  const std::shared_ptr<const OneDNNLayout> layout(new OneDNNLayout(desc, user_layout));
  const bool is_one_block = tensor->is_contiguous() || tensor->opaque_layout() != nullptr;
  DenseTensor described = *tensor;
  described.set_opaque_layout(layout);
  PADDLE_ENFORCE(!tensor->initialized() || (is_one_block && described.initialized()),
                 errors::InvalidArgument("the tensor's storage is not one block of the %d bytes "
                                         "that the memory descriptor needs",
                                         layout->bytes()));
  *tensor = described;
}

}  // namespace phi::inline v1
