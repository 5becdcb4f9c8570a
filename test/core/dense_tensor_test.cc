#include "phi/core/dense_tensor.h"

#include <gtest/gtest.h>

#include "phi/backends/cpu/cpu_context.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

constexpr DataType kFloat = DataType::FLOAT32;
constexpr int64_t kHuge = int64_t{1} << 62;

TEST(DenseTensor, RefusesSizesThatCannotExist) {
  float value = 0;
  EXPECT_THAT([] { DenseTensor(kFloat, {kHuge, 4}); }, Refuses<Error>("overflows"));
  EXPECT_THAT([] { DenseTensor(kFloat, {kHuge}); }, Refuses<Error>("overflows"));
  EXPECT_THAT([] { DenseTensor(kFloat, {2, -1}); }, Refuses<Error>("negative extent"));
  EXPECT_THAT([] { DDim(std::vector<int>(65, 1)); }, Refuses<Error>("at most 64 axes"));
  EXPECT_THAT([&] { DenseTensor::Borrow(&value, kFloat, {2}, {-kHuge}); },
              Refuses<Error>("overflows"));
  EXPECT_THAT([&] { DenseTensor::Borrow(&value, kFloat, {1, 1}, {1}); },
              Refuses<Error>("strides [1]"));
}

TEST(DenseTensor, KnowsWhetherItIsContiguous) {
  float values[12] = {};
  EXPECT_TRUE(DenseTensor::Borrow(values, kFloat, {}).is_contiguous());
  EXPECT_TRUE(DenseTensor::Borrow(values, kFloat, {3, 1, 4}, {4, 99, 1}).is_contiguous());
  EXPECT_FALSE(DenseTensor::Borrow(values, kFloat, {3, 4}, {1, 3}).is_contiguous());
}

TEST(DenseTensor, NeverReallocatesBorrowedStorage) {
  float values[6] = {};
  DenseTensor tensor = DenseTensor::Borrow(values, kFloat, {2, 3});
  EXPECT_EQ(CPUContext().Alloc<float>(&tensor.Resize({3, 2})), values);
  EXPECT_THAT([&] { tensor.Resize({7}); }, Refuses<errors::InvalidArgument>("never reallocated"));
  EXPECT_EQ(tensor.dims(), DDim({3, 2}));
}

TEST(DenseTensor, SharesStorageUntilItOutgrowsIt) {
  const DenseTensor original = RandomTensor(kFloat, {4});
  DenseTensor copy = original;
  EXPECT_EQ(copy.data(), original.data());
  EXPECT_NE(CPUContext().Alloc<float>(&copy.Resize({5})), original.data());
  EXPECT_TRUE(SameBits(original, RandomTensor(kFloat, {4})));
}

TEST(DenseTensor, KeepsViewsInsideTheirStorage) {
  const DenseTensor tensor = RandomTensor(kFloat, {12});
  const DenseTensor flipped = tensor.View({4}, {-1}, 3);
  EXPECT_EQ(flipped.data<float>(), tensor.data<float>() + 3);
  EXPECT_TRUE(flipped.MayOverlap(tensor.View({2}, {1}, 3)));
  EXPECT_FALSE(flipped.MayOverlap(tensor.View({2}, {1}, 4)));
  EXPECT_THROW(tensor.View({4}, {-1}, 2), errors::OutOfRange);
  EXPECT_THROW(tensor.View({4}, {1}, 9), errors::OutOfRange);
}

TEST(DenseTensor, ChecksTheTypeOfItsData) {
  EXPECT_THAT([] { RandomTensor(kFloat, {1}).data<int>(); },
              Refuses<errors::InvalidType>("holds float32"));
  EXPECT_THAT([] { DenseTensor(kFloat, {1}).data<float>(); }, Refuses<Error>("no storage"));
}

TEST(Format, StreamsArgumentsAndLeavesTheirTextAlone) {
  EXPECT_EQ(Format("%s is %lld%% of %s", "%d", 50, DDim({2, 3})), "%d is 50% of [2, 3]");
}

}  // namespace
}  // namespace phi::test
