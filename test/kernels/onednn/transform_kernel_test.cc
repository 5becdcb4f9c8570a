#include <algorithm>
#include <numeric>

#include "phi/api/rearrange.h"
#include "phi/api/transform.h"
#include "phi/api/transpose.h"
#include "phi/kernels/onednn/data_layout_transform.h"
#include "test/support/host_backend.h"
#include "test/support/transform_reference.h"
#include "test/support/transform_suite.h"

namespace phi::test {
namespace {

using enum DataType;

BackendUnderTest OneDnn() { return HostBackend(Backend::ONEDNN, {FLOAT32, BFLOAT16, INT8, UINT8}); }

INSTANTIATE_TEST_SUITE_P(OneDnn, TransformSuite, testing::Values(OneDnn()));
INSTANTIATE_TEST_SUITE_P(Huge, HugeTransformSuite, testing::Values(OneDnn()));

DenseTensor CountingNhwc() {
  std::vector<double> values(24);
  std::ranges::iota(values, 0);
  DenseTensor x = TensorOf(FLOAT32, {1, 2, 3, 4}, values);
  x.set_layout(DataLayout::NHWC);
  return x;
}

TEST(OneDnnTransferLayout, KeepsEveryPermutationRightOnTheWayThere) {
  const DenseTensor x = CountingNhwc();
  const DenseTensor described = TransferLayout(x, DataLayout::ONEDNN);
  EXPECT_EQ(described.layout(), DataLayout::ONEDNN);
  EXPECT_EQ(described.dims(), DDim({1, 4, 2, 3}));
  EXPECT_FALSE(described.MayOverlap(x));
  std::vector<int> perm{0, 1, 2, 3};
  do {
    const DenseTensor back = TransferLayout(Transpose(described, perm), DataLayout::NHWC);
    EXPECT_EQ(back.layout(), DataLayout::NHWC);
    EXPECT_TRUE(SameBits(back, ReferenceTranspose(x, perm)));
  } while (std::ranges::next_permutation(perm).found);
}

TEST(OneDnnTransferLayout, LeavesABlockedTensorForAnyPlainLayout) {
  const DenseTensor x = CountingNhwc();
  const DenseTensor blocked = funcs::ToOneDNNLayout(OneDNNContext(), x, 16);
  EXPECT_TRUE(
      SameBits(TransferLayout(blocked, DataLayout::NCHW), ReferenceTranspose(x, {0, 3, 1, 2})));
  EXPECT_TRUE(
      SameBits(TransferLayout(TransferLayout(blocked, DataLayout::ONEDNN), DataLayout::ANY), x));
  EXPECT_THAT([&] { TransferLayout(blocked, DataLayout::NCDHW); },
              Refuses<errors::InvalidArgument>("has 5 axes"));
}

TEST(OneDnnTransform, RefusesOtherDtypesAndDescribedTensors) {
  DenseTensor out;
  EXPECT_THAT([&] { Transform(OneDNNContext(), RandomTensor(FLOAT64, {2}), {"W", "W"}, &out); },
              Refuses<errors::NotFound>("(onednn, ONEDNN, int8 uint8 bfloat16 float32)"));
  const DenseTensor described = TransferLayout(CountingNhwc(), DataLayout::ONEDNN);
  EXPECT_THAT([&] { Transform(described, {"NCHW", "NHWC"}); },
              Refuses<errors::InvalidArgument>("TransferLayout"));
  EXPECT_THAT([&] { Rearrange(described, "n ... -> ... n"); },
              Refuses<errors::InvalidArgument>("TransferLayout"));
}

}  // namespace
}  // namespace phi::test
