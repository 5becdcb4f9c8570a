#include "phi/api/dispatch.h"
#include "phi/core/kernel_factory.h"
#include "test/kernels/gpu/gpu_under_test.h"
#include "test/support/tensors.h"

namespace phi::test {

const int kRandomGpuCases = 3000;

void SetUpGpu(const GpuVariant& /*variant*/) {
  try {
    DefaultContext(Backend::GPU);
  } catch (const errors::Unavailable& error) {
    GTEST_SKIP() << error.what();
  }
}

TEST(GpuLibrary, RegistersItsKernelsWithOrWithoutADevice) {
  for (const DataType dtype : kAllDataTypes) {
    const KernelKey key(Backend::GPU, DataLayout::ALL_LAYOUT, dtype);
    EXPECT_TRUE(KernelFactory::Instance().HasKernel("transpose", key)) << dtype;
  }
}

TEST(GpuLibrary, RefusesADeviceThatIsNotThere) {
  EXPECT_THAT([] { GPUContext(63); }, Refuses<errors::Unavailable>("there is no"));
}

}  // namespace phi::test
