#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "phi/core/export.h"
#include "phi/core/function_ref.h"

namespace phi::inline v1 {

// A small callable, held by value so that it reaches another core in one cache line.
class SmallJob {
 public:
  SmallJob() = default;
  template <typename Callable>
  explicit SmallJob(const Callable& callable)
      : invoke_(
            [](const void* erased, int index) { (*static_cast<const Callable*>(erased))(index); }) {
    static_assert(std::is_trivially_copyable_v<Callable> && sizeof(Callable) <= sizeof(callable_) &&
                  alignof(Callable) <= alignof(void*));
    new (callable_) Callable(callable);
  }

  void operator()(int index) const { invoke_(callable_, index); }

 private:
  void (*invoke_)(const void*, int) = nullptr;
  std::byte callable_[4 * sizeof(void*)] = {};
};

// A size and a parallel-for. A host may supply its own.
class PHI_API ThreadPool {
 public:
  virtual ~ThreadPool() = default;

  // How many threads may work at once, the caller included.
  virtual int NumThreads() const = 0;

  // Calls `job` once for each index below `jobs`, and returns when all are done. Jobs never wait
  // for each other and never throw, so any threads may run them, in any order.
  virtual void Run(int jobs, FunctionRef<void(int)> job) = 0;
  // The same, where the jobs are so short that each cache miss on the way to them counts.
  virtual void RunSmall(int jobs, const SmallJob& job) { Run(jobs, job); }
};

// The library's own pool. It starts threads on first use, and anew in a forked child. While it
// serves one caller, others run their jobs themselves.
PHI_API ThreadPool& DefaultThreadPool();

// The default pool's size: PHI_NUM_THREADS, else the CPU affinity capped by OMP_NUM_THREADS.
PHI_API int GetNumThreads();
PHI_API void SetNumThreads(int threads);

inline constexpr int kMaxThreads = 256;

}  // namespace phi::inline v1
