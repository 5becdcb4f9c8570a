#include "phi/api/transpose_inplace.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cstring>

#include "phi/api/transpose.h"
#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/infermeta/transpose.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

// Counts all that is asked of it, and grants only the first `grants` requests.
struct RationingAllocator final : Allocator {
  std::shared_ptr<void> Allocate(size_t bytes) override {
    asked += static_cast<int64_t>(bytes);
    return grants-- > 0 ? DefaultCPUAllocator().Allocate(bytes) : nullptr;
  }

  std::atomic<int64_t> asked = 0;
  std::atomic<int> grants = 1;
};

// Also checks the memory bound, and that one allocation is all there is to fail.
void ExpectSameAsTranspose(DataType dtype, const DDim& dims, const std::vector<int>& perm) {
  SCOPED_TRACE(Format("%s", dims));
  DenseTensor x = RandomTensor(dtype, dims);
  const DenseTensor expected = Transpose(x, perm);
  const void* data = x.data();
  RationingAllocator allocator;
  TransposeInplace(CPUContext(&allocator), &x, perm);
  EXPECT_EQ(x.data(), data);
  EXPECT_TRUE(x.is_contiguous());
  EXPECT_LE(allocator.asked, x.nbytes() / 20 + (4 << 20));
  ASSERT_EQ(x.dims(), expected.dims());
  EXPECT_TRUE(x.nbytes() == 0 || std::memcmp(data, expected.data(), x.nbytes()) == 0);
}

TEST(TransposeInplace, SmallEmptyAndScalarTensors) {
  ExpectSameAsTranspose(DataType::FLOAT32, {2, 3, 4}, {-1, 0, 1});
  ExpectSameAsTranspose(DataType::FLOAT32, {1, 5, 7}, {1, 0, 2});
  ExpectSameAsTranspose(DataType::FLOAT32, {0, 2048}, {1, 0});
  ExpectSameAsTranspose(DataType::FLOAT32, {}, {});
}

TEST(TransposeInplace, LargeTensorsStayWithinTheMemoryBound) {
  ExpectSameAsTranspose(DataType::FLOAT32, {2003, 3001}, {1, 0});
  ExpectSameAsTranspose(DataType::UINT8, {4096, 4096}, {1, 0});
  ExpectSameAsTranspose(DataType::UINT8, {4000037, 3}, {1, 0});
  ExpectSameAsTranspose(DataType::INT16, {2, 3000017}, {1, 0});
  ExpectSameAsTranspose(DataType::UINT8, {211, 223, 227}, {2, 1, 0});
  ExpectSameAsTranspose(DataType::FLOAT32, {80021, 5, 5}, {0, 2, 1});
  ExpectSameAsTranspose(DataType::UINT8, {2, 3, 5000011}, {1, 0, 2});
  ExpectSameAsTranspose(DataType::COMPLEX128, std::vector(19, 2), ReversedAxes(19));
}

TEST(TransposeInplace, TakesAnyDenseOrder) {
  const DenseTensor storage = RandomTensor(DataType::INT16, {61 * 67 * 71 + 5});
  DenseTensor x = storage.View({61, 67, 71}, {1, 61, int64_t{61} * 67}, 5);
  const DenseTensor expected = ReferenceTranspose(x, {0, 1, 2});
  TransposeInplace(&x, {0, 1, 2});
  EXPECT_TRUE(x.is_contiguous());
  EXPECT_TRUE(SameBits(x, expected));
}

TEST(TransposeInplace, ExhaustedMemoryLosesNothing) {
  for (const DDim& dims : {DDim{31, 37}, DDim{2003, 3001}}) {
    DenseTensor x = RandomTensor(DataType::UINT8, dims);
    RationingAllocator allocator;
    allocator.grants = 0;
    EXPECT_THROW(TransposeInplace(CPUContext(&allocator), &x, {1, 0}), errors::ResourceExhausted);
    EXPECT_TRUE(SameBits(x, RandomTensor(DataType::UINT8, dims)));
  }
}

TEST(TransposeInplace, RefusalsNameTheCauseAndChangeNothing) {
  const DenseTensor x = RandomTensor(DataType::FLOAT32, {4, 6});
  const auto call = [](const DenseTensor& tensor, const std::vector<int>& perm = {1, 0}) {
    return [=] {
      DenseTensor view = tensor;
      TransposeInplace(&view, perm);
    };
  };
  using errors::InvalidArgument;
  EXPECT_THAT(call(x, {0, 0}), Refuses<InvalidArgument>("axis 0 is repeated"));
  EXPECT_THAT(call(x.View({4, 3}, {6, 2})), Refuses<InvalidArgument>("not dense"));
  EXPECT_THAT(call(x.View({4, 6}, {0, 1})), Refuses<InvalidArgument>("not dense"));
  EXPECT_THAT(call(x.View({4, 6}, {6, -1}, 5)), Refuses<InvalidArgument>("not dense"));
  EXPECT_THAT(call(DenseTensor::Borrow(x.data(), x.dtype(), x.dims())),
              Refuses<InvalidArgument>("read-only"));
  EXPECT_THAT(call(DenseTensor(x.dtype(), x.dims())),
              Refuses<errors::PreconditionNotMet>("no strided storage"));
  EXPECT_THAT([] { TransposeInplace(nullptr, {}); }, Refuses<InvalidArgument>("null"));
  EXPECT_TRUE(SameBits(x, RandomTensor(DataType::FLOAT32, {4, 6})));
}

TEST(HugeTransposeInplace, PastTwoToThe31Elements) {
  ExpectSameAsTranspose(DataType::UINT8, {46349, 46351}, {1, 0});
}

}  // namespace
}  // namespace phi::test
