#pragma once

#include <memory>
#include <string>

#include "phi/core/device_context.h"
#include "phi/core/kernel.h"

namespace phi::inline v1 {

// Loads a shared object and registers its PD_REGISTER_KERNELs: all of them, or on an error none.
// It stays loaded for the life of the process. Loading it again changes nothing.
PHI_API void LoadPlugin(const std::string& path);

// The oneDNN and GPU back ends are plug-ins that lie beside this library, and load on first use.
// LoadBackend throws Unavailable with the reason where TryLoadBackend returns false.
PHI_API void LoadBackend(Backend backend);
PHI_API bool TryLoadBackend(Backend backend);

struct ContextOptions {
  int device = 0;
  void* stream = nullptr;  // The caller's GPU stream; null is the device's default stream.
};

// A context with the library's own allocator and threads, for callers that do not link the
// back end.
PHI_API std::unique_ptr<DeviceContext> MakeContext(Backend backend,
                                                   const ContextOptions& options = {});

// A back end announces itself with one static object of this type.
struct PHI_API BackendRegistrar {
  using ContextFactory = std::unique_ptr<DeviceContext> (*)(const ContextOptions&);
  BackendRegistrar(Backend backend, ContextFactory make_context);
};

namespace detail {
using KernelBody = void (*)(const KernelKey&, Kernel*);
// Runs `body` on the kernel and registers it, at once, or when the plug-in being loaded is whole.
PHI_API void RegisterKernel(const char* name, Kernel kernel, KernelBody body);
}  // namespace detail

}  // namespace phi::inline v1
