#include <cstring>

#include "phi/api/dispatch.h"
#include "test/support/conv_suite.h"

namespace phi::test {
namespace {

BackendUnderTest Cpu() {
  return {.name = "cpu",
          .dtypes = {DataType::FLOAT32, DataType::FLOAT64},
          .set_up = {},
          .context = []() -> const DeviceContext& { return DefaultContext(Backend::CPU); },
          .copy = std::memcpy,
          .random_cases = 100};
}

INSTANTIATE_TEST_SUITE_P(Cpu, ConvSuite, testing::Values(Cpu()));
INSTANTIATE_TEST_SUITE_P(Huge, HugeConvSuite, testing::Values(Cpu()));

}  // namespace
}  // namespace phi::test
