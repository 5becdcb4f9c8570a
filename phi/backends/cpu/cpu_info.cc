#include "phi/backends/cpu/cpu_info.h"

#include <hwy/targets.h>

#include <cstdlib>
#include <fstream>

#include "phi/core/enforce.h"

namespace phi::inline v1::cpu {

const CacheSizes& Caches() {
  static const CacheSizes sizes = [] {
    CacheSizes found{32 << 10, 512 << 10, 8 << 20};  // Where the system does not tell.
    int64_t* const levels[] = {&found.l1, &found.l2, &found.l3};
    for (int index = 0;; ++index) {
      const std::string folder = Format("/sys/devices/system/cpu/cpu0/cache/index%d/", index);
      size_t level = 0;
      std::string type;
      int64_t kib = 0;
      std::ifstream(folder + "level") >> level;
      std::ifstream(folder + "type") >> type;
      std::ifstream(folder + "size") >> kib;
      if (level == 0 || level > std::size(levels)) break;
      if (type != "Instruction" && kib > 0) *levels[level - 1] = kib << 10;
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
