#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "phi/core/kernel.h"

namespace phi::inline v1 {

struct NamedKernel {
  std::string name;
  Kernel kernel;
};

struct KernelResult {
  const Kernel& kernel;  // Valid for the life of the process.
  bool has_fallback_cpu;
};

// The registry of kernels by name and key. Selection takes no lock.
class PHI_API KernelFactory {
 public:
  static KernelFactory& Instance();

  // Adds all of the kernels, or none: a key that is taken throws AlreadyExists, unless the new
  // kernel allows overriding.
  void Register(std::span<const NamedKernel> kernels);

  // Tries the exact key, then ALL_LAYOUT, then, if allowed, the CPU. Loads the key's back end
  // where needed. A miss throws NotFound, and lists the keys that exist.
  KernelResult SelectKernelOrThrowError(std::string_view name, const KernelKey& key,
                                        bool allow_cpu_fallback = false) const;
  bool HasKernel(std::string_view name, const KernelKey& key) const;

  // Changes whenever kernels are added.
  int64_t generation() const;

  // Every kernel of every back end that loads, by name and then by key.
  std::vector<NamedKernel> kernels() const;

 private:
  struct Tables;

  KernelFactory();
  ~KernelFactory();
  const Kernel* FindLoading(std::string_view name, const KernelKey& key) const;

  std::unique_ptr<Tables> tables_;
};

}  // namespace phi::inline v1
