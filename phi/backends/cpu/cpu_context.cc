#include "phi/backends/cpu/cpu_context.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/core/plugin.h"

namespace phi::inline v1 {
namespace {

thread_local bool in_parallel_for = false;

// The tasks that one worker starts with. A plain integer, so that an array of them costs nothing
// to create.
struct alignas(64) Share {
  int64_t next;
  int64_t end;

  int64_t Claim() { return std::atomic_ref(next).fetch_add(1, std::memory_order_relaxed); }
};

const BackendRegistrar kRegistrar(Backend::CPU,
                                  [](const ContextOptions&) -> std::unique_ptr<DeviceContext> {
                                    return std::make_unique<CPUContext>();
                                  });

}  // namespace

CPUContext::CPUContext(Backend backend, Allocator* allocator, ThreadPool* thread_pool)
    : DeviceContext(backend, CPUPlace(), allocator != nullptr ? allocator : &DefaultCPUAllocator()),
      thread_pool_(thread_pool != nullptr ? thread_pool : &DefaultThreadPool()) {}

int CPUContext::NumThreads() const {
  return in_parallel_for ? 1 : std::clamp(thread_pool_->NumThreads(), 1, kMaxThreads);
}

bool CPUContext::InParallelFor() { return in_parallel_for; }

void CPUContext::ParallelFor(int64_t tasks, FunctionRef<void(int64_t, int)> body,
                             int max_workers) const {
  const auto workers = static_cast<int>(std::min<int64_t>({tasks, max_workers, NumThreads()}));
  if (workers < 2) {
    for (int64_t task = 0; task < tasks; ++task) body(task, 0);
    return;
  }

  const bool one_each = tasks == workers;  // Then nothing is shared but the call itself.
  Share shares[kMaxThreads];
  for (int worker = 0; worker < workers && !one_each; ++worker) {
    shares[worker] = {tasks * worker / workers, tasks * (worker + 1) / workers};
  }
  std::exception_ptr error;
  std::atomic_flag failed;
  thread_pool_->Run(workers, [&, body, one_each, workers](int worker) {
    const bool was_inside = std::exchange(in_parallel_for, true);
    try {
      if (one_each) body(worker, worker);
      for (int visited = 0; visited < workers && !one_each; ++visited) {
        Share& share = shares[(worker + visited) % workers];
        for (int64_t task = share.Claim(); task < share.end; task = share.Claim()) {
          body(task, worker);
        }
      }
    } catch (...) {
      if (!failed.test_and_set()) error = std::current_exception();
    }
    in_parallel_for = was_inside;
  });
  if (error) std::rethrow_exception(error);
}

}  // namespace phi::inline v1
