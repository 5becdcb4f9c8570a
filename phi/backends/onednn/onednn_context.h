#pragma once

#include "phi/backends/cpu/cpu_context.h"

namespace dnnl {
struct engine;
}

namespace phi::inline v1 {

// A CPU context whose kernels are oneDNN's. They run on its threads, and take their scratch memory
// from its allocator. It keeps no state of its own, so that results never depend on history.
class PHI_API OneDNNContext : public CPUContext {
 public:
  // Null stands for the library's own. What the host passes must outlive the context.
  explicit OneDNNContext(Allocator* allocator = nullptr, ThreadPool* thread_pool = nullptr)
      : CPUContext(Backend::ONEDNN, allocator, thread_pool) {}

  // The one CPU engine of the process. The first call applies PHI_MAX_ISA.
  static const dnnl::engine& GetEngine();
};

}  // namespace phi::inline v1
