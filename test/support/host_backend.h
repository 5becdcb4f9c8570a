#pragma once

#include <cstring>

#include "phi/api/dispatch.h"
#include "test/support/transpose_suite.h"

namespace phi::test {

// A back end that works on the host's memory, with its default context.
inline BackendUnderTest HostBackend(Backend backend, std::vector<DataType> dtypes) {
  return {.name = std::string(BackendToString(backend)),
          .dtypes = std::move(dtypes),
          .set_up = {},
          .context = [backend]() -> const DeviceContext& { return DefaultContext(backend); },
          .copy = [](void* dst, const void* src, int64_t bytes) { std::memcpy(dst, src, bytes); }};
}

}  // namespace phi::test
