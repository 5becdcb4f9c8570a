#include <cstring>

#include "phi/api/dispatch.h"
#include "test/support/transpose_suite.h"

namespace phi::test {
namespace {

BackendUnderTest Cpu() {
  return {.name = "cpu",
          .dtypes = {std::begin(kAllDataTypes), std::end(kAllDataTypes)},
          .set_up = {},
          .context = []() -> const DeviceContext& { return DefaultContext(Backend::CPU); },
          .copy = [](void* dst, const void* src, int64_t bytes) { std::memcpy(dst, src, bytes); }};
}

INSTANTIATE_TEST_SUITE_P(Cpu, TransposeSuite, testing::Values(Cpu()));
INSTANTIATE_TEST_SUITE_P(Huge, HugeTransposeSuite, testing::Values(Cpu()));

}  // namespace
}  // namespace phi::test
