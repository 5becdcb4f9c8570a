#include "phi/core/kernel_factory.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <sstream>

#include "phi/core/fork_safe_mutex.h"
#include "phi/core/plugin.h"

namespace phi::inline v1 {
namespace {

constexpr auto kBackends = static_cast<size_t>(Backend::NUM_BACKENDS);
constexpr auto kLayouts = static_cast<size_t>(DataLayout::NUM_DATA_LAYOUTS);
constexpr auto kDataTypes = static_cast<size_t>(DataType::NUM_DATA_TYPES);

size_t SlotOf(const KernelKey& key) {
  const auto backend = static_cast<size_t>(key.backend());
  PADDLE_ENFORCE_LT(backend, kBackends, errors::InvalidArgument("key %s names no back end", key));
  const size_t row = backend * kLayouts + static_cast<size_t>(key.layout());
  return row * kDataTypes + static_cast<size_t>(key.dtype());
}

// The kernels of one name.
struct Operation {
  std::string name;
  Operation* next_in_bucket = nullptr;
  std::array<std::atomic<const Kernel*>, kBackends * kLayouts * kDataTypes> slots{};
};

// As "(cpu, ALL_LAYOUT, bool int8); (onednn, ONEDNN, float32)".
std::string DescribeKeys(const Operation& operation) {
  std::ostringstream text;
  const Kernel* previous = nullptr;
  for (const Kernel* kernel : operation.slots) {
    if (kernel == nullptr) continue;
    const KernelKey& key = kernel->key();
    if (previous == nullptr || SlotOf(previous->key()) / kDataTypes != SlotOf(key) / kDataTypes) {
      text << (previous != nullptr ? "); (" : "(") << key.backend() << ", " << key.layout() << ',';
    }
    text << ' ' << key.dtype();
    previous = kernel;
  }
  return text.str() + ')';
}

}  // namespace

// Everything is append-only and never freed, which is what lets readers go without the lock.
struct KernelFactory::Tables {
  std::atomic<Operation*>& BucketOf(std::string_view name) {
    return buckets[std::hash<std::string_view>()(name) % buckets.size()];
  }

  Operation* Find(std::string_view name) {
    Operation* operation = BucketOf(name);
    while (operation != nullptr && operation->name != name) operation = operation->next_in_bucket;
    return operation;
  }

  const Kernel* FindExact(std::string_view name, const KernelKey& key) {
    const Operation* operation = Find(name);
    return operation != nullptr ? operation->slots[SlotOf(key)].load() : nullptr;
  }

  const Kernel* FindAnyLayout(std::string_view name, const KernelKey& key) {
    const Operation* operation = Find(name);
    if (operation == nullptr) return nullptr;
    if (const Kernel* exact = operation->slots[SlotOf(key)]) return exact;
    return operation->slots[SlotOf({key.backend(), DataLayout::ALL_LAYOUT, key.dtype()})];
  }

  void Add(const NamedKernel& entry) {
    const Kernel* kernel = &kernels.emplace_back(entry.kernel);
    Operation* operation = Find(entry.name);
    if (operation == nullptr) {
      operation = &operations.emplace_back();
      operation->name = entry.name;
      operation->next_in_bucket = BucketOf(entry.name);
    }
    operation->slots[SlotOf(kernel->key())] = kernel;
    if (Find(entry.name) == nullptr) BucketOf(entry.name) = operation;
  }

  ForkSafeMutex writer;
  std::atomic<int64_t> generation = 0;
  std::array<std::atomic<Operation*>, 256> buckets{};
  std::deque<Operation> operations;
  std::deque<Kernel> kernels;
};

KernelFactory::KernelFactory() : tables_(std::make_unique<Tables>()) {}
KernelFactory::~KernelFactory() = default;

KernelFactory& KernelFactory::Instance() {
  static auto* const factory = new KernelFactory;
  return *factory;
}

void KernelFactory::Register(std::span<const NamedKernel> kernels) {
  const std::lock_guard lock(tables_->writer);
  for (const NamedKernel& entry : kernels) {
    const KernelKey& key = entry.kernel.key();
    const bool repeated = std::any_of(kernels.data(), &entry, [&](const NamedKernel& earlier) {
      return earlier.kernel.key() == key && earlier.name == entry.name;
    });
    const bool taken = repeated || tables_->FindExact(entry.name, key) != nullptr;
    PADDLE_ENFORCE(!taken || entry.kernel.overrides(),
                   errors::AlreadyExists("kernel '%s' is already registered for %s; to replace it, "
                                         "call kernel->AllowOverride() in the registration's body",
                                         entry.name, key));
  }
  for (const NamedKernel& entry : kernels) tables_->Add(entry);
  ++tables_->generation;
}

int64_t KernelFactory::generation() const { return tables_->generation; }

const Kernel* KernelFactory::FindLoading(std::string_view name, const KernelKey& key) const {
  const Kernel* kernel = tables_->FindAnyLayout(name, key);
  if (kernel == nullptr && TryLoadBackend(key.backend())) {
    kernel = tables_->FindAnyLayout(name, key);
  }
  return kernel;
}

KernelResult KernelFactory::SelectKernelOrThrowError(std::string_view name, const KernelKey& key,
                                                     bool allow_cpu_fallback) const {
  const Kernel* kernel = FindLoading(name, key);
  if (kernel == nullptr && allow_cpu_fallback) {
    kernel = FindLoading(name, {Backend::CPU, key.layout(), key.dtype()});
  }
  if (kernel == nullptr) {
    LoadBackend(key.backend());  // Throws the better reason, where the back end itself is missing.
    const Operation* operation = tables_->Find(name);
    PADDLE_ENFORCE_NOT_NULL(operation, errors::NotFound("no kernel is named '%s'", name));
    throw errors::NotFound("no '%s' kernel for %s; there are %s", name, key,
                           DescribeKeys(*operation));
  }
  VLOG(3) << "kernel '" << name << "' for " << key << ": " << kernel->key();
  return {*kernel, kernel->key().backend() != key.backend()};
}

bool KernelFactory::HasKernel(std::string_view name, const KernelKey& key) const {
  return FindLoading(name, key) != nullptr;
}

std::vector<NamedKernel> KernelFactory::kernels() const {
  for (const Backend backend : kAllBackends) TryLoadBackend(backend);
  std::vector<NamedKernel> all;
  const std::lock_guard lock(tables_->writer);
  for (const Operation& operation : tables_->operations) {
    for (const Kernel* kernel : operation.slots) {
      if (kernel != nullptr) all.push_back({operation.name, *kernel});
    }
  }
  std::ranges::stable_sort(all, {}, &NamedKernel::name);
  return all;
}

}  // namespace phi::inline v1
