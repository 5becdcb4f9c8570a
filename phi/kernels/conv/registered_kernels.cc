#include "phi/kernels/conv/registered_kernels.h"

namespace phi::inline v1 {
namespace {

const Kernel& Select(std::string_view name, Backend backend, DataType dtype) {
  const DataLayout layout =
      backend == Backend::ONEDNN ? DataLayout::ONEDNN : DataLayout::ALL_LAYOUT;
  return KernelFactory::Instance().SelectKernelOrThrowError(name, {backend, layout, dtype}).kernel;
}

}  // namespace

const Kernel& SelectConvKernel(std::string_view name, const DeviceContext& dev_ctx,
                               DataType dtype) {
  return Select(name, dev_ctx.backend(), dtype);
}

void CopyConvTensor(const DeviceContext& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  using Function = void (*)(const DeviceContext&, const DenseTensor&, DenseTensor*);
  // oneDNN's context is a CPU context too, and the CPU's copy is the faster.
  const bool plain_on_host = dev_ctx.backend() == Backend::ONEDNN && x.opaque_layout() == nullptr;
  Select("contiguous", plain_on_host ? Backend::CPU : dev_ctx.backend(), x.dtype())
      .GetVariadicKernelFn<Function>()(dev_ctx, x, out);
}

bool IsDenseArray(const DenseTensor& x) {
  return x.is_contiguous() && reinterpret_cast<uintptr_t>(x.data()) % SizeOf(x.dtype()) == 0;
}

DenseTensor DenseConvInput(const DeviceContext& dev_ctx, const char* name, const DenseTensor& x) {
  dev_ctx.CheckInput("conv", name, x);
  if (IsDenseArray(x)) return x;
  DenseTensor dense;
  CopyConvTensor(dev_ctx, x, &dense);
  return dense;
}

}  // namespace phi::inline v1
