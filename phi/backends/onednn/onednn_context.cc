#include "phi/backends/onednn/onednn_context.h"

#include <glog/logging.h>

#include <oneapi/dnnl/dnnl.hpp>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/plugin.h"

namespace phi::inline v1 {
namespace {

const BackendRegistrar kRegistrar(Backend::ONEDNN,
                                  [](const ContextOptions&) -> std::unique_ptr<DeviceContext> {
                                    return std::make_unique<OneDNNContext>();
                                  });

void CapIsa() {
  const cpu::IsaCap cap = cpu::MaxIsa();
  if (cap == cpu::IsaCap::kNone) return;
  const dnnl::cpu_isa isa = cap == cpu::IsaCap::kAvx2 ? dnnl::cpu_isa::avx2 : dnnl::cpu_isa::sse41;
  if (dnnl::set_max_cpu_isa(isa) != dnnl::status::success) {
    VLOG(1) << "PHI_MAX_ISA does not cap oneDNN, which the process has used already";
  }
}

}  // namespace

const dnnl::engine& OneDNNContext::GetEngine() {
  // Never destroyed: cached primitives refer to it until the process ends.
  static const auto* const engine = [] {
    CapIsa();
    return new dnnl::engine(dnnl::engine::kind::cpu, 0);
  }();
  return *engine;
}

}  // namespace phi::inline v1
