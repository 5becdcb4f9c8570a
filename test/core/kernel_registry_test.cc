#include "phi/core/kernel_registry.h"

#include <gtest/gtest.h>

#include "phi/api/dispatch.h"
#include "phi/api/transform.h"
#include "phi/api/transpose.h"
#include "phi/backends/cpu/cpu_context.h"
#include "phi/kernels/transpose_kernel.h"
#include "test/support/tensors.h"

namespace phi {

// These two are written the way that PaddlePaddle's kernels are.
template <typename T, typename Context>
void ShiftKernel(const Context& dev_ctx, const DenseTensor& x, float shift, bool negate,
                 DenseTensor* out) {
  PADDLE_ENFORCE_GT(
      x.dims().size(), 0,
      common::errors::InvalidArgument("The rank must be positive, but got %d.", x.dims().size()));
  out->Resize(common::make_ddim(common::vectorize<int>(x.dims())));
  T* result = dev_ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) {
    const T value = x.data<T>()[i] + static_cast<T>(shift);
    result[i] = negate ? static_cast<T>(-value) : value;
  }
}

template <typename T, typename Context>
void DenseMatrixTransposeKernel(const Context& dev_ctx, const DenseTensor& x,
                                const std::vector<int>& /*axis*/, DenseTensor* out) {
  T* result = dev_ctx.template Alloc<T>(out);
  const int64_t rows = out->dims()[1];
  const int64_t columns = out->dims()[0];
  for (int64_t i = 0; i < x.numel(); ++i) result[i % columns * rows + i / columns] = x.data<T>()[i];
}

template <typename T, typename Context>
void DenseAccumulateKernel(const Context& dev_ctx, const DenseTensor& x,
                           const TransformOptions& /*options*/, DenseTensor* out) {
  T* result = dev_ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) result[i] += x.data<T>()[i];
}

template <typename Context>
void AliasKernel(const Context& /*dev_ctx*/, const DenseTensor& x, DenseTensor* out) {
  out->ShareDataWith(x);
}

}  // namespace phi

PD_REGISTER_KERNEL(shift, CPU, ALL_LAYOUT, phi::ShiftKernel, float, int, phi::dtype::float16) {
  if (kernel_key.dtype() == phi::DataType::INT32) {
    kernel->InputAt(0).SetBackend(phi::Backend::ALL_BACKEND);
  }
}
PD_REGISTER_KERNEL(transpose, CPU, NDHWC, phi::DenseMatrixTransposeKernel, uint16_t) {}
PD_REGISTER_KERNEL(transform, CPU, NDHWC, phi::DenseAccumulateKernel, int32_t) {}
PD_REGISTER_KERNEL_FOR_ALL_DTYPE(alias, CPU, ALL_LAYOUT, phi::AliasKernel<phi::CPUContext>) {}

namespace phi::test {
namespace {

using ShiftFunction = void (*)(const DeviceContext&, const DenseTensor&, float, bool, DenseTensor*);

const Kernel& Select(const char* name, DataType dtype, DataLayout layout = DataLayout::NCHW) {
  return KernelFactory::Instance()
      .SelectKernelOrThrowError(name, {Backend::CPU, layout, dtype})
      .kernel;
}

class KernelRegistry : public testing::Test {
 protected:
  float values_[2] = {1, 2};
  DenseTensor x_ = DenseTensor::Borrow(values_, DataType::FLOAT32, {2});
  DenseTensor out_;
  CPUContext context_;
};

TEST_F(KernelRegistry, CallsAKernelTyped) {
  Select("shift", x_.dtype()).GetVariadicKernelFn<ShiftFunction>()(context_, x_, 10, true, &out_);
  EXPECT_EQ(out_.data<float>()[1], -12);
}

TEST_F(KernelRegistry, CallsAKernelBoxed) {
  KernelContext call(&context_);
  call.EmplaceBackInput(&x_);
  call.EmplaceBackAttr(10.0F);
  call.EmplaceBackAttr(false);
  EXPECT_THAT([&] { Select("shift", x_.dtype())(&call); },
              Refuses<Error>("1 outputs, not 1, 2 and 0"));
  call.EmplaceBackOutput(&out_);
  Select("shift", x_.dtype())(&call);
  EXPECT_EQ(out_.data<float>()[1], 12);
}

TEST_F(KernelRegistry, ExportsKernelsToOtherSharedObjects) {
  TransposeKernel<float, CPUContext>(context_, x_, {0}, &out_);
  EXPECT_TRUE(SameBits(out_, x_));
  EXPECT_THAT(([&] { TransposeKernel<int, CPUContext>(context_, x_, {0}, &out_); }),
              Refuses<errors::InvalidType>("x holds float32"));
}

TEST_F(KernelRegistry, RefusesTheWrongSignatureOrAttribute) {
  const Kernel& kernel = Select("transpose", x_.dtype());
  EXPECT_THAT([&] { kernel.GetVariadicKernelFn<ShiftFunction>(); },
              Refuses<errors::InvalidType>("signature"));
  KernelContext call(&context_);
  call.EmplaceBackInput(&x_);
  call.EmplaceBackAttr(0);
  call.EmplaceBackOutput(&out_);
  EXPECT_THAT([&] { kernel(&call); }, Refuses<errors::InvalidType>("attribute 0"));
}

TEST_F(KernelRegistry, RunsTheBodyForEachDtype) {
  EXPECT_EQ(Select("shift", DataType::INT32).InputAt(0).backend, Backend::ALL_BACKEND);
  EXPECT_EQ(Select("shift", DataType::FLOAT16).InputAt(0).backend, Backend::CPU);
  for (const DataType dtype : kAllDataTypes) EXPECT_EQ(Select("alias", dtype).key().dtype(), dtype);
}

TEST_F(KernelRegistry, TriesTheExactKeyThenAnyLayoutThenTheCpu) {
  EXPECT_EQ(Select("transpose", DataType::UINT16, DataLayout::NDHWC).key().layout(),
            DataLayout::NDHWC);
  EXPECT_EQ(Select("transpose", DataType::UINT16).key().layout(), DataLayout::ALL_LAYOUT);
  const KernelKey on_gpu(Backend::GPU, DataLayout::NCHW, DataType::FLOAT32);
  EXPECT_TRUE(
      KernelFactory::Instance().SelectKernelOrThrowError("shift", on_gpu, true).has_fallback_cpu);
  EXPECT_THROW(KernelFactory::Instance().SelectKernelOrThrowError("shift", on_gpu), Error);
}

TEST_F(KernelRegistry, ListsTheKeysThatExistOnAMiss) {
  EXPECT_THAT([] { Select("shift", DataType::BOOL); },
              Refuses<errors::NotFound>("(cpu, ALL_LAYOUT, int32 float16 float32)"));
  EXPECT_THAT([] { Select("shfit", DataType::BOOL); }, Refuses<errors::NotFound>("'shfit'"));
}

TEST_F(KernelRegistry, RegistersAllOrNothingAndOverridesOnlyOnRequest) {
  const KernelKey key(Backend::CPU, DataLayout::ALL_LAYOUT, DataType::INT8);
  const Kernel kernel = Kernel::From<&AliasKernel<CPUContext>>(key);
  std::vector<NamedKernel> batch{{"brand_new", kernel}, {"alias", kernel}};
  KernelFactory& factory = KernelFactory::Instance();
  EXPECT_THAT([&] { factory.Register(batch); }, Refuses<errors::AlreadyExists>("'alias'"));
  EXPECT_FALSE(factory.HasKernel("brand_new", key));

  batch[1].kernel.AllowOverride();
  factory.Register(batch);
  EXPECT_TRUE(factory.HasKernel("brand_new", key));
  EXPECT_TRUE(Select("alias", key.dtype()).overrides());
}

TEST_F(KernelRegistry, HandsDenseTensorsToAKernelThatTakesNoViews) {
  DenseTensor storage = RandomTensor(DataType::UINT16, {100});
  storage.set_layout(DataLayout::NDHWC);
  const DenseTensor x = storage.View({3, 5}, {12, 2});
  const DenseTensor expected = ReferenceTranspose(x, {1, 0});
  EXPECT_TRUE(SameBits(Transpose(x, {1, 0}), expected));
  DenseTensor overlapping = storage.View({5, 3}, {-7, 1}, 40);
  Transpose(context_, x, {1, 0}, &overlapping);
  EXPECT_TRUE(SameBits(storage.View({5, 3}, {-7, 1}, 40), expected));
}

TEST_F(KernelRegistry, HandsADenseCopyOfOutToATransformThatAddsToIt) {
  std::vector<int32_t> values = {1, 10, 2, 20, 3, 30};
  DenseTensor storage = DenseTensor::Borrow(values.data(), DataType::INT32, {6});
  storage.set_layout(DataLayout::NDHWC);
  DenseTensor out = storage.View({3}, {2}, 1);
  TransformOptions options{"C", "C"};
  options.beta = 1;
  Transform(context_, storage.View({3}, {2}), options, &out);
  EXPECT_THAT(values, testing::ElementsAre(1, 11, 2, 22, 3, 33));
}

}  // namespace
}  // namespace phi::test
