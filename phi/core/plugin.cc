#include "phi/core/plugin.h"

#include <dlfcn.h>
#include <glog/logging.h>

#include <array>
#include <atomic>
#include <exception>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "phi/core/kernel_factory.h"

namespace phi::inline v1 {
namespace {

// What a shared object registered while it was opened. An exception must not leave a static
// initialiser, so it waits here too.
struct Registrations {
  std::vector<NamedKernel> kernels;
  std::exception_ptr error;
  std::map<Backend, BackendRegistrar::ContextFactory> backends;
  bool committed = false;
};

// A shared object, by the loader's record of it.
using Object = const void*;

// What one dlopen has brought in so far: dependencies first.
using Arrivals = std::vector<std::pair<Object, Registrations>>;
thread_local Arrivals* loading = nullptr;

// Those of the object that holds `function`.
Registrations& ArrivingWith(void* function) {
  Dl_info ignored{};
  void* object = nullptr;
  dladdr1(function, &ignored, &object, RTLD_DL_LINKMAP);
  if (loading->empty() || loading->back().first != object) {
    loading->emplace_back(object, Registrations());
  }
  return loading->back().second;
}

void Append(const Registrations& more, Registrations* all) {
  all->kernels.append_range(more.kernels);
  all->backends.insert(more.backends.begin(), more.backends.end());
  if (more.error) all->error = more.error;
}

std::atomic<BackendRegistrar::ContextFactory>& FactoryOf(Backend backend) {
  static std::array<std::atomic<BackendRegistrar::ContextFactory>, std::size(kAllBackends)> all{};
  return all.at(static_cast<size_t>(backend));
}

void Commit(const Registrations& registrations) {
  if (registrations.error) std::rethrow_exception(registrations.error);
  KernelFactory::Instance().Register(registrations.kernels);
  for (const auto& [backend, factory] : registrations.backends) FactoryOf(backend) = factory;
}

std::filesystem::path LibraryOf(Backend backend) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&LibraryOf), &self);
  return std::filesystem::path(self.dli_fname)
      .replace_filename(Format("libphi_kernels_%s.so", backend));
}

}  // namespace

void LoadPlugin(const std::string& path) {
  static std::recursive_mutex mutex;
  // Static initialisers run once, so what they registered is kept for a second attempt.
  static auto* const opened = new std::map<Object, Registrations>;
  const std::lock_guard lock(mutex);

  Arrivals arrivals;
  Arrivals* const outer = std::exchange(loading, &arrivals);
  void* const handle = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  loading = outer;
  PADDLE_ENFORCE_NOT_NULL(handle, errors::Unavailable("cannot load %s", dlerror()));

  void* plugin = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&plugin));
  for (const auto& [object, registrations] : arrivals) {
    // A back end that the plug-in links is one of its own, so that it outlives a bad plug-in.
    Append(registrations, &(*opened)[registrations.backends.empty() ? plugin : object]);
  }

  Registrations& first = (*opened)[plugin];
  if (first.committed) return;
  PADDLE_ENFORCE(!first.kernels.empty() || !first.backends.empty() || first.error,
                 errors::Unavailable("%s is no plug-in: it registers no kernel", path));
  // A back end's own kernels come first, since they could not follow those that replace them.
  std::set<Backend> extended;
  for (const NamedKernel& entry : first.kernels) extended.insert(entry.kernel.key().backend());
  for (const Backend backend : extended) {
    if (!first.backends.contains(backend)) TryLoadBackend(backend);
  }
  Commit(first);
  first = {};
  first.committed = true;
  VLOG(1) << "loaded " << path;
}

void LoadBackend(Backend backend) {
  if (FactoryOf(backend) != nullptr) return;
  const std::filesystem::path library = LibraryOf(backend);
  PADDLE_ENFORCE(std::filesystem::exists(library),
                 errors::Unavailable("this build has no %s back end: %s is missing", backend,
                                     library.string()));
  LoadPlugin(library);
  PADDLE_ENFORCE_NOT_NULL(FactoryOf(backend).load(),
                          errors::Unavailable("%s holds no back end", library.string()));
}

bool TryLoadBackend(Backend backend) {
  try {
    LoadBackend(backend);
    return true;
  } catch (const errors::Unavailable& error) {
    VLOG(1) << error.what();
    return false;
  }
}

std::unique_ptr<DeviceContext> MakeContext(Backend backend, const ContextOptions& options) {
  LoadBackend(backend);
  return FactoryOf(backend).load()(options);
}

BackendRegistrar::BackendRegistrar(Backend backend, ContextFactory make_context) {
  if (loading != nullptr) {
    ArrivingWith(reinterpret_cast<void*>(make_context)).backends[backend] = make_context;
  } else {
    FactoryOf(backend) = make_context;
  }
}

void detail::RegisterKernel(const char* name, Kernel kernel, KernelBody body) {
  Registrations alone;
  Registrations& registrations =
      loading != nullptr ? ArrivingWith(reinterpret_cast<void*>(body)) : alone;
  try {
    body(kernel.key(), &kernel);
    if (loading == nullptr && kernel.overrides()) TryLoadBackend(kernel.key().backend());
    registrations.kernels.push_back({name, std::move(kernel)});
  } catch (...) {
    registrations.error = std::current_exception();
  }
  if (loading == nullptr) Commit(alone);
}

}  // namespace phi::inline v1
