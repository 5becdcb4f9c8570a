#include "phi/backends/onednn/primitive.h"

#include <glog/logging.h>

#include <array>

#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_THREADPOOL
#include <oneapi/dnnl/dnnl_threadpool.hpp>
#endif

namespace phi::inline v1::onednn {
namespace {

constexpr size_t kMaxArguments = 16;

[[noreturn]] void Fail(dnnl_status_t status, const char* what) {
  PADDLE_ENFORCE_NE(status, dnnl_out_of_memory,
                    errors::ResourceExhausted("out of memory in oneDNN: %s", what));
  throw errors::External("oneDNN failed with status %d: %s", static_cast<int>(status), what);
}

#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_THREADPOOL

// Sets the thread count that primitives made on this thread plan for.
class PlannedThreads {
 public:
  explicit PlannedThreads(int threads) {
    dnnl_threadpool_interop_get_max_concurrency(&outer_);
    dnnl_threadpool_interop_set_max_concurrency(threads);
  }
  ~PlannedThreads() { dnnl_threadpool_interop_set_max_concurrency(outer_); }

 private:
  int outer_ = 1;
};

// The context's pool, as oneDNN sees it. It reports the planned size rather than the present one,
// because a primitive's scratch memory is cut for that many threads.
class Threads final : public dnnl::threadpool_interop::threadpool_iface {
 public:
  Threads(const CPUContext& dev_ctx, int planned) : dev_ctx_(dev_ctx), planned_(planned) {}

  dnnl::stream MakeStream() {
    return dnnl::threadpool_interop::make_stream(OneDNNContext::GetEngine(), this);
  }

  int get_num_threads() const override { return planned_; }
  bool get_in_parallel() const override { return CPUContext::InParallelFor(); }
  uint64_t get_flags() const override { return 0; }
  void parallel_for(int jobs, const std::function<void(int, int)>& job) override {
    dev_ctx_.ParallelFor(jobs, [&](int64_t index, int) { job(static_cast<int>(index), jobs); });
  }
  void wait() override {}

 private:
  const CPUContext& dev_ctx_;
  int planned_;
};

#else  // This oneDNN brings its own threads.

struct PlannedThreads {
  explicit PlannedThreads(int /*threads*/) {}
};

struct Threads {
  Threads(const CPUContext& /*dev_ctx*/, int /*planned*/) {}
  static dnnl::stream MakeStream() { return dnnl::stream(OneDNNContext::GetEngine()); }
};

#endif

}  // namespace

dnnl::memory::data_type ToOneDNNDataType(DataType dtype) {
  using Type = dnnl::memory::data_type;
  constexpr std::pair<DataType, Type> kTypes[] = {
      {DataType::FLOAT32, Type::f32}, {DataType::BFLOAT16, Type::bf16},
      {DataType::FLOAT16, Type::f16}, {DataType::INT32, Type::s32},
      {DataType::INT8, Type::s8},     {DataType::UINT8, Type::u8}};
  for (const auto& [ours, theirs] : kTypes) {
    if (ours == dtype) return theirs;
  }
  throw errors::Unimplemented("oneDNN has no dtype %s", dtype);
}

dnnl::primitive_desc Primitive::Plan(int threads, Describe describe) try {
  const dnnl::engine& engine = OneDNNContext::GetEngine();
  const PlannedThreads planned(threads);
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return describe(engine, attributes);
} catch (const dnnl::error& error) {
  Fail(error.status, error.what());
}

Primitive::Primitive(int threads, Describe describe) try
    : desc_(Plan(threads, describe)), threads_(threads) {
  if (!desc_) return;
  const PlannedThreads planned(threads);
  primitive_ = dnnl::primitive(desc_);
  scratch_bytes_ = static_cast<int64_t>(desc_.scratchpad_desc().get_size());
  VLOG(2) << "oneDNN primitive " << implementation() << " for " << threads << " threads";
} catch (const dnnl::error& error) {
  Fail(error.status, error.what());
}

// Through the C API, which takes the arguments as an array and lends its descriptors uncopied.
void Primitive::Execute(const CPUContext& dev_ctx, std::initializer_list<Argument> arguments,
                        void* scratch) const try {
  std::array<dnnl::memory, kMaxArguments> memories;
  std::array<dnnl_exec_arg_t, kMaxArguments> bound;
  int count = 0;
  const auto bind = [&](const Argument& argument) {
    if (argument.data == nullptr) return;
    const_dnnl_memory_desc_t layout =
        dnnl_primitive_desc_query_md(desc_.get(), dnnl_query_exec_arg_md, argument.id);
    dnnl_memory_t memory = nullptr;
    dnnl::error::wrap_c_api(dnnl_memory_create(&memory, layout, OneDNNContext::GetEngine().get(),
                                               const_cast<void*>(argument.data)),
                            "could not bind an argument");
    memories.at(count).reset(memory);
    bound[count++] = {argument.id, memory};
  };
  for (const Argument& argument : arguments) bind(argument);

  std::shared_ptr<void> own_scratch;
  if (scratch_bytes_ > 0) {
    if (scratch == nullptr) own_scratch = dev_ctx.AllocBytes(scratch_bytes_);
    bind({DNNL_ARG_SCRATCHPAD, scratch != nullptr ? scratch : own_scratch.get()});
  }

  Threads threads(dev_ctx, threads_);
  dnnl::stream stream = threads.MakeStream();
  dnnl::error::wrap_c_api(
      dnnl_primitive_execute(primitive_.get(), stream.get(), count, bound.data()),
      "could not execute a primitive");
  stream.wait();
} catch (const dnnl::error& error) {
  Fail(error.status, error.what());
}

}  // namespace phi::inline v1::onednn
