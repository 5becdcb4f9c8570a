#include "phi/kernels/permute/move.h"

#include <gtest/gtest.h>

#include "test/support/tensors.h"

namespace phi::test {
namespace {

Move Normalized(const DDim& dims, const Permutation& perm) {
  const DenseTensor x(DataType::FLOAT32, dims);
  return Normalize(TransposeMove(x, perm, DenseTensor(x.dtype(), Permute(dims, perm))));
}

TEST(Normalize, MergesAxesThatStayTogether) {
  EXPECT_EQ(Normalized({2, 3, 4, 5}, {0, 2, 3, 1}),
            (Move{{{2, 240, 240}, {20, 4, 12}, {3, 80, 4}}, 4}));
}

TEST(Normalize, FoldsAnUnmovedInnerRunIntoTheElement) {
  EXPECT_EQ(Normalized({2, 3, 8}, {1, 0, 2}), (Move{{{3, 32, 64}, {2, 96, 32}}, 32}));
}

TEST(Normalize, SeesACopyThroughAxesOfExtentOne) {
  EXPECT_EQ(Normalized({1, 5, 7}, {1, 0, 2}), (Move{{}, 140}));
  EXPECT_EQ(Normalized({}, {}), (Move{{}, 4}));
}

TEST(Normalize, EmptiesAMoveOfNothing) { EXPECT_EQ(Normalized({0, 9}, {1, 0}).bytes(), 0); }

TEST(Normalize, WalksTheDestinationForwards) {
  EXPECT_EQ(Normalize({{{5, 4, -4}}, 4}), (Move{{{5, -4, 4}}, 4, 16, -16}));
  EXPECT_EQ(Normalize({{{5, -4, -4}}, 4}), (Move{{}, 20, -16, -16}));
}

TEST(CheckDistinctTargets, JudgesInterleavedAxesExactly) {
  EXPECT_NO_THROW(CheckDistinctTargets({{{2, 0, 3}, {3, 0, 2}}, 1}));  // 0 2 4, 3 5 7
  EXPECT_THROW(CheckDistinctTargets({{{2, 0, 6}, {3, 0, 3}}, 1}), errors::InvalidArgument);
  EXPECT_THROW(CheckDistinctTargets({{{int64_t{1} << 40, 1, 0}}, 1}), errors::InvalidArgument);
}

TEST(SpansOverlap, CountsTheBytesAtBothEnds) {
  const char buffer[32] = {};
  const Move reversal{{{4, -2, 2}}, 2, 6};
  EXPECT_TRUE(SpansOverlap(reversal, buffer + 8, buffer + 1));
  EXPECT_FALSE(SpansOverlap(reversal, buffer + 8, buffer));
  EXPECT_TRUE(SpansOverlap(reversal, buffer + 8, buffer + 15));
  EXPECT_FALSE(SpansOverlap(reversal, buffer + 8, buffer + 16));
}

}  // namespace
}  // namespace phi::test
