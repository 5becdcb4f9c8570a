#include "python/src/support/contexts.h"

#include <algorithm>
#include <map>
#include <utility>

#include "phi/api/dispatch.h"
#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/plugin.h"

namespace phi::inline v1::python {
namespace {

// Part of the library's own pool.
class CappedPool final : public ThreadPool {
 public:
  explicit CappedPool(int cap) : cap_(cap) {}
  int NumThreads() const override { return std::min(cap_, DefaultThreadPool().NumThreads()); }
  void Run(int jobs, FunctionRef<void(int)> job) override { DefaultThreadPool().Run(jobs, job); }
  void RunSmall(int jobs, const SmallJob& job) override { DefaultThreadPool().RunSmall(jobs, job); }

 private:
  int cap_;
};

struct CappedContext {
  CappedContext(Backend backend, int cap) : pool(cap), context(MakeContext(backend)) {
    dynamic_cast<CPUContext&>(*context).SetThreadPool(&pool);
  }

  CappedPool pool;
  std::unique_ptr<DeviceContext> context;
};

}  // namespace

const DeviceContext& HostContext(Backend backend, int max_threads) {
  if (max_threads == 0 || max_threads >= GetNumThreads()) return DefaultContext(backend);
  static auto* const capped = new std::map<std::pair<Backend, int>, CappedContext>;
  return *capped->try_emplace({backend, max_threads}, backend, max_threads).first->second.context;
}

std::shared_ptr<const DeviceContext> StreamContext(int device, void* stream) {
  // Streams come and go without notice, so the table starts afresh when it is full.
  constexpr size_t kMaxStreams = 256;
  using Key = std::pair<int, void*>;
  static auto* const contexts = new std::map<Key, std::shared_ptr<const DeviceContext>>;
  if (contexts->size() > kMaxStreams) contexts->clear();
  std::shared_ptr<const DeviceContext>& context = (*contexts)[{device, stream}];
  if (context == nullptr) context = MakeContext(Backend::GPU, {device, stream});
  return context;
}

}  // namespace phi::inline v1::python
