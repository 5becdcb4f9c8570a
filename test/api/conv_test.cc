#include "phi/api/conv.h"

#include <algorithm>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/kernel_registry.h"
#include "phi/kernels/conv/run_conv.h"
#include "test/support/conv_reference.h"
#include "test/support/tensors.h"

namespace phi {

// In PaddlePaddle's style: it counts on dense tensors, and on an output that has its shape.
template <typename T, typename Context>
void NaiveConvKernel(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& w,
                     const std::optional<DenseTensor>& bias,
                     const std::optional<DenseTensor>& residual, const ConvOptions& options,
                     const ConvState& /*state*/, DenseTensor* out) {
  std::ranges::transform(test::ReferenceConv(x, w, bias, residual, options),
                         dev_ctx.template Alloc<T>(out), [](double sum) { return T(sum); });
}

}  // namespace phi

PD_REGISTER_KERNEL(conv2d, CPU, ALL_LAYOUT, phi::NaiveConvKernel, phi::float16) {}

namespace phi::test {
namespace {

TEST(Convolve, HandsAUsersKernelDenseTensors) {
  const DenseTensor x = RandomValues(DataType::FLOAT16, {1, 2, 5, 5});
  const DenseTensor w = RandomValues(DataType::FLOAT16, {3, 2, 3, 3});
  DenseTensor out;
  Convolve(CPUContext(), x.View(x.dims(), {50, 25, 1, 5}), w, {}, {}, {}, &out);
  EXPECT_TRUE(CloseTo(out, ReferenceConv(ReferenceTranspose(x, {0, 1, 3, 2}), w, {}, {}, {})));
}

TEST(Convolve, TakesTheLayoutFromTheTagAndPassesItOn) {
  DenseTensor x = RandomValues(DataType::FLOAT64, {1, 4, 5, 6, 2});
  x.set_layout(DataLayout::NDHWC);
  const DenseTensor out = Convolve(x, RandomValues(DataType::FLOAT64, {7, 2, 2, 2, 2}));
  EXPECT_EQ(out.dims(), DDim({1, 3, 4, 5, 7}));
  EXPECT_EQ(out.layout(), DataLayout::NDHWC);
}

TEST(ConvKernel, CanBeCalledBoxed) {
  const DenseTensor x = RandomValues(DataType::FLOAT32, {2, 3, 9});
  const DenseTensor w = RandomValues(DataType::FLOAT32, {4, 3, 2});
  const CPUContext dev_ctx;
  DenseTensor out;
  KernelContext call(&dev_ctx);
  for (const DenseTensor* input : std::array<const DenseTensor*, 4>{&x, &w}) {
    call.EmplaceBackInput(input);
  }
  call.EmplaceBackAttr(ConvOptions());
  call.EmplaceBackAttr(ConvState());
  call.EmplaceBackOutput(&out);
  KernelFactory::Instance()
      .SelectKernelOrThrowError("conv2d", {Backend::CPU, DataLayout::NCHW, DataType::FLOAT32})
      .kernel(&call);
  EXPECT_TRUE(CloseTo(out, ReferenceConv(x, w, {}, {}, {})));
}

}  // namespace
}  // namespace phi::test
