#include "phi/core/plugin.h"

#include <gtest/gtest.h>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/kernel_factory.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

constexpr KernelKey kKey(Backend::CPU, DataLayout::ALL_LAYOUT, DataType::FLOAT32);

auto Loading(const char* kind) {
  return [kind] { LoadPlugin(Format("%s/libtest_plugin_%s.so", PLUGIN_FOLDER, kind)); };
}

TEST(LoadPlugin, RegistersKernelsOnce) {
  Loading("GOOD")();
  Loading("GOOD")();
  const Kernel& kernel =
      KernelFactory::Instance().SelectKernelOrThrowError("good_zero", kKey).kernel;
  DenseTensor out;
  kernel.GetVariadicKernelFn<void (*)(const DeviceContext&, DenseTensor*)>()(CPUContext(), &out);
  EXPECT_EQ(*out.data<float>(), 0);
}

TEST(LoadPlugin, RefusesABadOneEachTimeAndKeepsTheRegistry) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT(Loading("CLASHING"), Refuses<errors::AlreadyExists>("'transpose'"));
    EXPECT_THAT(Loading("THROWING"), Refuses<errors::External>("the body failed"));
    EXPECT_THAT(Loading("EMPTY"), Refuses<errors::Unavailable>("registers no kernel"));
    EXPECT_THAT(Loading("MISSING"), Refuses<errors::Unavailable>("libtest_plugin_MISSING.so"));
  }
  EXPECT_FALSE(KernelFactory::Instance().HasKernel("bad_zero", kKey));
}

}  // namespace
}  // namespace phi::test
