#include "phi/backends/cpu/cpu_info.h"

#include <hwy/contrib/thread_pool/topology.h>
#include <hwy/targets.h>

#include <cstdlib>

#include "phi/core/enforce.h"

namespace phi::inline v1::cpu {

const CacheSizes& Caches() {
  static const CacheSizes sizes = [] {
    CacheSizes found{32 << 10, 512 << 10, 8 << 20};  // Where the system does not tell.
    if (const hwy::Cache* levels = hwy::DataCaches()) {
      found.l1 = int64_t{levels[1].size_kib} << 10;
      found.l2 = int64_t{levels[2].size_kib} << 10;
      found.l3 = std::max(int64_t{levels[3].size_kib} * levels[3].cores_sharing << 10, found.l2);
    }
    return found;
  }();
  return sizes;
}

IsaCap MaxIsa() {
  static const IsaCap cap = [] {
    const char* variable = std::getenv("PHI_MAX_ISA");
    const std::string_view name = variable != nullptr ? variable : "";
    if (name == "sse4") return IsaCap::kSse4;
    if (name == "avx2") return IsaCap::kAvx2;
    PADDLE_ENFORCE(name.empty() || name == "avx512",
                   errors::InvalidArgument("PHI_MAX_ISA is '%s': use sse4, avx2 or avx512", name));
    return IsaCap::kNone;
  }();
  return cap;
}

void ApplyIsaCap() {
  [[maybe_unused]] static const bool applied = [] {
    // Better targets have lower bits.
    if (MaxIsa() != IsaCap::kNone) {
      hwy::DisableTargets((MaxIsa() == IsaCap::kAvx2 ? HWY_AVX2 : HWY_SSE4) - 1);
    }
    return true;
  }();
}

}  // namespace phi::inline v1::cpu
