#pragma once

#include "phi/backends/onednn/primitive.h"
#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_THREADPOOL
#include <oneapi/dnnl/dnnl_threadpool.hpp>
#endif

namespace phi::inline v1::bench {

// Unlike our own oneDNN back end, the peer makes its stream and memory objects ahead of the call.
#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_THREADPOOL
struct OneDNNStream final : dnnl::threadpool_interop::threadpool_iface {
  explicit OneDNNStream(int threads)
      : threads(threads),
        stream(dnnl::threadpool_interop::make_stream(OneDNNContext::GetEngine(), this)) {}

  int get_num_threads() const override { return threads; }
  bool get_in_parallel() const override { return CPUContext::InParallelFor(); }
  uint64_t get_flags() const override { return 0; }
  void wait() override {}
  void parallel_for(int count, const std::function<void(int, int)>& body) override {
    dev_ctx.ParallelFor(count, [&](int64_t part, int) { body(static_cast<int>(part), count); });
  }

  CPUContext dev_ctx;
  int threads;
  dnnl::stream stream;
};
#else
struct OneDNNStream {
  explicit OneDNNStream(int /*threads*/) {}
  dnnl::stream stream{OneDNNContext::GetEngine()};
};
#endif

}  // namespace phi::inline v1::bench
