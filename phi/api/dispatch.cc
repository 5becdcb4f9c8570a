#include "phi/api/dispatch.h"

#include <array>
#include <atomic>

#include "phi/core/plugin.h"

namespace phi::inline v1 {

const DeviceContext& DefaultContext(Backend backend, int device) {
  constexpr int kMaxDevices = 64;
  using Slots = std::array<std::atomic<const DeviceContext*>, kMaxDevices>;
  static std::array<Slots, std::size(kAllBackends)> contexts{};
  PADDLE_ENFORCE(device >= 0 && device < kMaxDevices,
                 errors::Unavailable("there is no %s device %d", backend, device));

  std::atomic<const DeviceContext*>& slot = contexts.at(static_cast<size_t>(backend))[device];
  const DeviceContext* current = slot;
  if (current != nullptr) return *current;
  std::unique_ptr<DeviceContext> made = MakeContext(backend, {.device = device});
  return slot.compare_exchange_strong(current, made.get()) ? *made.release() : *current;
}

const DeviceContext& DefaultContextFor(const DenseTensor& x) {
  if (x.place().is_gpu()) return DefaultContext(Backend::GPU, x.place().GetDeviceId());
  return DefaultContext(x.layout() == DataLayout::ONEDNN ? Backend::ONEDNN : Backend::CPU);
}

const Kernel& SelectKernel(std::string_view name, const DeviceContext& dev_ctx,
                           const DenseTensor& x) {
  // oneDNN's kernels are keyed on its layout, and take plain tensors too.
  const Backend backend = dev_ctx.backend();
  const DataLayout layout = backend == Backend::ONEDNN ? DataLayout::ONEDNN : x.layout();
  return KernelFactory::Instance()
      .SelectKernelOrThrowError(name, {backend, layout, x.dtype()})
      .kernel;
}

bool UsesOwnCPUKernel(std::string_view name, const DeviceContext& dev_ctx, DataType dtype) {
  if (dev_ctx.backend() != Backend::CPU) return false;
  const KernelKey key(Backend::CPU, DataLayout::NCHW, dtype);
  const Kernel& kernel = KernelFactory::Instance().SelectKernelOrThrowError(name, key).kernel;
  return !kernel.overrides() && kernel.key().layout() == DataLayout::ALL_LAYOUT;
}

}  // namespace phi::inline v1
