#pragma once

#include "phi/core/export.h"
#include "phi/core/function_ref.h"

namespace phi::inline v1 {

// A size and a parallel-for. A host may supply its own.
class PHI_API ThreadPool {
 public:
  virtual ~ThreadPool() = default;

  // How many threads may work at once, the caller included.
  virtual int NumThreads() const = 0;

  // Calls `job` once for each index below `jobs`, and returns when all are done. Jobs never wait
  // for each other and never throw, so any threads may run them, in any order.
  virtual void Run(int jobs, FunctionRef<void(int)> job) = 0;
};

// The library's own pool. It starts threads on first use, and anew in a forked child. While it
// serves one caller, others run their jobs themselves.
PHI_API ThreadPool& DefaultThreadPool();

// The default pool's size: PHI_NUM_THREADS, else the CPU affinity capped by OMP_NUM_THREADS.
PHI_API int GetNumThreads();
PHI_API void SetNumThreads(int threads);

inline constexpr int kMaxThreads = 256;

}  // namespace phi::inline v1
