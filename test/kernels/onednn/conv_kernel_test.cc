#include <cstring>

#include "phi/api/dispatch.h"
#include "test/support/conv_suite.h"

namespace phi::test {
namespace {

BackendUnderTest OneDnn() {
  return {.name = "onednn",
          .dtypes = {DataType::FLOAT32, DataType::BFLOAT16},
          .set_up = {},
          .context = []() -> const DeviceContext& { return DefaultContext(Backend::ONEDNN); },
          .copy = std::memcpy,
          .random_cases = 300};
}

INSTANTIATE_TEST_SUITE_P(OneDnn, ConvSuite, testing::Values(OneDnn()));
INSTANTIATE_TEST_SUITE_P(Huge, HugeConvSuite, testing::Values(OneDnn()));

}  // namespace
}  // namespace phi::test
