#include "phi/api/dispatch.h"
#include "phi/backends/cpu/cpu_context.h"
#include "phi/capi/boundary.h"
#include "phi/core/plugin.h"

struct phi_context final : phi::ThreadPool, phi::Allocator {
  explicit phi_context(const phi_context_options& options) : options(options) {}

  int NumThreads() const override { return options.num_threads; }

  void Run(int jobs, phi::FunctionRef<void(int)> job) override {
    const auto call = [](void* data, int32_t index) {
      (*static_cast<decltype(&job)>(data))(index);
    };
    options.parallel_for(options.host, jobs, call, &job);
  }

  std::shared_ptr<void> Allocate(size_t bytes) override {
    void* memory = options.allocate(options.host, bytes);
    if (memory == nullptr) return nullptr;
    return {memory,
            [free = options.deallocate, host = options.host](void* own) { free(host, own); }};
  }

  phi_context_options options;
  std::unique_ptr<phi::DeviceContext> device;
};

namespace phi::inline v1::capi {
namespace {

std::unique_ptr<phi_context> Create(const phi_context_options& options) {
  const Backend backend = StringToBackend(options.backend != nullptr ? options.backend : "cpu");
  const bool has_threads = options.parallel_for != nullptr;
  PADDLE_ENFORCE(has_threads ? options.num_threads > 0 : options.num_threads == 0,
                 errors::InvalidArgument("parallel_for and a positive num_threads go together"));
  PADDLE_ENFORCE_EQ(options.allocate == nullptr, options.deallocate == nullptr,
                    errors::InvalidArgument("allocate and deallocate go together"));
  PADDLE_ENFORCE(!has_threads || backend != Backend::GPU,
                 errors::InvalidArgument("the gpu back end takes no threads"));

  auto context = std::make_unique<phi_context>(options);
  context->device = MakeContext(backend, {options.device, options.stream});
  if (has_threads) dynamic_cast<CPUContext&>(*context->device).SetThreadPool(context.get());
  if (options.allocate != nullptr) context->device->SetAllocator(context.get());
  return context;
}

}  // namespace

const DeviceContext& ContextOf(const phi_context* context, Place place) {
  if (context != nullptr) return *context->device;
  return DefaultContext(place.is_gpu() ? Backend::GPU : Backend::CPU, place.GetDeviceId());
}

}  // namespace phi::inline v1::capi

using phi::capi::Guard;
using phi::capi::Required;

const char* phi_version() { return PHI_VERSION; }

phi_status phi_load_plugin(const char* path) {
  return Guard([&] { phi::LoadPlugin(&Required(path, "path")); });
}

phi_status phi_context_create(const phi_context_options* options, phi_context** context) {
  return Guard([&] {
    Required(context, "context") = nullptr;
    *context = phi::capi::Create(options != nullptr ? *options : phi_context_options{}).release();
  });
}

void phi_context_destroy(phi_context* context) { delete context; }

phi_status phi_context_wait(const phi_context* context) {
  return Guard([&] { Required(context, "context").device->Wait(); });
}
