#pragma once

#include <cstdint>
#include <ostream>
#include <string_view>

#include "phi/core/enforce.h"

namespace phi::inline v1 {

enum class Backend : uint8_t {
  CPU,
  ONEDNN,
  GPU,
  NUM_BACKENDS,
  ALL_BACKEND,      // In an argument's definition: it may live anywhere.
  OneDNN = ONEDNN,  // As PD_REGISTER_KERNEL spells it, after OneDNNContext.
};

inline constexpr Backend kAllBackends[] = {Backend::CPU, Backend::ONEDNN, Backend::GPU};

constexpr std::string_view BackendToString(Backend backend) {
  constexpr std::string_view kNames[] = {"cpu", "onednn", "gpu", "", "all"};
  return kNames[static_cast<size_t>(backend)];
}

inline Backend StringToBackend(std::string_view name) {
  for (const Backend backend : kAllBackends) {
    if (BackendToString(backend) == name) return backend;
  }
  throw errors::InvalidArgument("unknown backend '%s': use cpu, onednn or gpu", name);
}

inline std::ostream& operator<<(std::ostream& os, Backend backend) {
  return os << BackendToString(backend);
}

}  // namespace phi::inline v1
