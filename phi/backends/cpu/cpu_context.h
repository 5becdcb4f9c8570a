#pragma once

#include <cstdint>

#include "phi/backends/cpu/thread_pool.h"
#include "phi/core/device_context.h"

namespace phi::inline v1 {

class PHI_API CPUContext : public DeviceContext {
 public:
  // Null stands for the library's own. What the host passes must outlive the context.
  explicit CPUContext(Allocator* allocator = nullptr, ThreadPool* thread_pool = nullptr)
      : CPUContext(Backend::CPU, allocator, thread_pool) {}

  ThreadPool& GetThreadPool() const { return *thread_pool_; }
  void SetThreadPool(ThreadPool* thread_pool) { thread_pool_ = thread_pool; }

  // How many workers a ParallelFor started here would have: 1 inside another ParallelFor.
  int NumThreads() const;
  static bool InParallelFor();

  // Calls body(task, worker) for each task below `tasks`, on at most `max_workers` workers.
  // Calls with the same `worker`, which is below NumThreads() and `max_workers`, never run at
  // once, so it can index scratch memory. Each worker takes a run of neighbouring tasks in order,
  // then helps the others. The first exception is rethrown here.
  void ParallelFor(int64_t tasks, FunctionRef<void(int64_t, int)> body,
                   int max_workers = kMaxThreads) const;

 protected:
  CPUContext(Backend backend, Allocator* allocator, ThreadPool* thread_pool);

 private:
  ThreadPool* thread_pool_;
};

}  // namespace phi::inline v1
