// The one table of transposes that every back end must pass.

#include "test/support/transpose_suite.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "phi/api/transpose.h"
#include "phi/backends/cpu/cpu_context.h"
#include "phi/infermeta/transpose.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

constexpr int64_t kMargin = 128;  // Elements on each side of a view; a whole number of lines.

// Where a view lies in a flat buffer that has a margin on each side.
struct Placement {
  Placement(const DDim& view_dims, const DDim& view_strides, int64_t shift)
      : dims(view_dims),
        strides(view_strides.empty() ? DenseStrides(view_dims) : view_strides),
        offset(kMargin + shift),
        size(2 * kMargin + shift + 1) {
    for (int axis = 0; axis < dims.size(); ++axis) {
      const int64_t reach = strides[axis] * std::max<int64_t>(dims[axis] - 1, 0);
      size += std::abs(reach);
      offset -= std::min<int64_t>(reach, 0);
    }
  }

  DenseTensor In(const DenseTensor& buffer) const { return buffer.View(dims, strides, offset); }

  DDim dims;
  DDim strides;
  int64_t offset;
  int64_t size;
};

std::vector<int> Shuffled(int rank, std::mt19937_64& random) {
  std::vector<int> order(rank);
  std::ranges::iota(order, 0);
  std::ranges::shuffle(order, random);
  return order;
}

// As slicing, stepping, flipping and permuting a larger array would leave them.
DDim RandomStrides(const DDim& dims, bool may_broadcast, std::mt19937_64& random) {
  DDim strides = dims;
  std::vector<int> order = Shuffled(dims.size(), random);
  if (random() % 2 == 0) std::ranges::sort(order, std::greater());
  int64_t stride = 1;
  for (const int axis : order) {
    if (random() % 8 == 0) stride *= 2;
    strides[axis] = random() % 6 == 0 ? -stride : stride;
    if (may_broadcast && random() % 12 == 0) strides[axis] = 0;
    stride *= dims[axis] + (random() % 4 == 0 ? static_cast<int64_t>(random() % 4) : 0);
  }
  return strides;
}

TransposeCase RandomCase(std::mt19937_64& random) {
  const int rank = 2 + static_cast<int>(random() % 5);
  std::exponential_distribution<double> exponential;
  std::vector<double> shares(rank);
  for (double& share : shares) share = exponential(random);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  const double log_size = std::uniform_real_distribution(2.0, 11.5)(random);

  TransposeCase test{{}, Shuffled(rank, random)};
  for (const double share : shares) {
    test.dims.push_back(std::llround(std::exp(log_size * share / total)) + random() % 2);
  }
  if (random() % 4 == 0) test.src_strides = RandomStrides(test.dims, true, random);
  if (random() % 4 == 0) {
    const DDim out_dims = Permute(test.dims, CheckPermutation(test.perm, rank));
    test.dst_strides = RandomStrides(out_dims, false, random);
  }
  test.src_shift = random() % 2 == 0 ? 0 : static_cast<int64_t>(random() % 16);
  test.dst_shift = random() % 2 == 0 ? 0 : static_cast<int64_t>(random() % 16);
  return test;
}

}  // namespace

void TransposeSuite::SetUp() {
  if (GetParam().set_up) GetParam().set_up();
}

DenseTensor TransposeSuite::Upload(const DenseTensor& host) const {
  DenseTensor tensor(host.dtype(), host.dims());
  void* data = context().Alloc(&tensor, host.dtype());
  GetParam().copy(data, host.data(), host.nbytes());
  return tensor;
}

DenseTensor TransposeSuite::Download(const DenseTensor& tensor) const {
  EXPECT_TRUE(tensor.is_contiguous());
  DenseTensor host(tensor.dtype(), tensor.dims());
  void* data = CPUContext().Alloc(&host, host.dtype());
  GetParam().copy(data, tensor.data(), host.nbytes());
  return host;
}

void TransposeSuite::ExpectExact(const TransposeCase& test, DataType dtype) const {
  const Permutation perm = CheckPermutation(test.perm, test.dims.size());
  const Placement src(test.dims, test.src_strides, test.src_shift);
  const Placement dst(Permute(test.dims, perm), test.dst_strides, test.dst_shift);
  // The CPU plans a small move only when it comes again.
  const int calls = product(test.dims) < 1 << 20 && context().backend() == Backend::CPU ? 2 : 1;
  for (int call = 0; call < calls; ++call) {
    // In this order at most three buffers live at once, which the huge cases need.
    const DenseTensor output = Upload(RandomTensor(dtype, {dst.size}, 2));
    {
      const DenseTensor input = Upload(RandomTensor(dtype, {src.size}, 1));
      DenseTensor out = dst.In(output);
      Transpose(context(), src.In(input), test.perm, &out);
      context().Wait();
    }

    const DenseTensor expected = RandomTensor(dtype, {dst.size}, 2);
    DenseTensor expected_view = dst.In(expected);
    ReferenceTranspose(src.In(RandomTensor(dtype, {src.size}, 1)), test.perm, &expected_view);
    EXPECT_TRUE(SameBits(Download(output), expected))
        << Format("%s %s by %s, strides %s -> %s, shifts %d -> %d", dtype, test.dims, perm,
                  src.strides, dst.strides, test.src_shift, test.dst_shift);
  }
}

void TransposeSuite::ExpectExact(const TransposeCase& test) const {
  std::set<int64_t> widths;
  for (const DataType dtype : GetParam().dtypes) {
    if (widths.insert(SizeOf(dtype)).second) ExpectExact(test, dtype);
  }
}

TEST_P(TransposeSuite, MovesEveryBitPatternOfEveryDtype) {
  for (const DataType dtype : GetParam().dtypes) ExpectExact({{3, 130, 170}, {0, 2, 1}}, dtype);
}

TEST_P(TransposeSuite, MovesEveryPermutationOfFourAxes) {
  std::vector<int> perm{0, 1, 2, 3};
  do {
    ExpectExact({{2, 17, 5, 19}, perm});
  } while (std::ranges::next_permutation(perm).found);
}

TEST_P(TransposeSuite, MovesSmallExtentsOnEitherSide) {
  for (int64_t extent = 2; extent <= 19; ++extent) {
    ExpectExact({{2, 301, extent}, {0, 2, 1}});
    ExpectExact({{2, extent, 301}, {0, 2, 1}});
    ExpectExact({{67, extent, 3}, {0, 2, 1}});
    ExpectExact({{21, 35, extent}, {1, 0, 2}});
  }
}

TEST_P(TransposeSuite, MovesShapesThatBrokeOtherLibraries) {
  ExpectExact({{1, 5, 7}, {1, 0, 2}});
  ExpectExact({{2, 3, 4}, {-1, 0, 1}});
  ExpectExact({{70000, 5, 5}, {0, 2, 1}}, GetParam().dtypes.front());
  ExpectExact({{50, 50, 50}, {2, 1, 0}, {}, {}, 1, 1});
  ExpectExact({{3, 4}, {1, 0}, {4, -1}});
  ExpectExact({{2, 3}, {1, 0}, {3, 0}});
}

TEST_P(TransposeSuite, MovesRanksZeroToSixtyFour) {
  ExpectExact({{}, {}});
  ExpectExact({{100}, {0}});
  ExpectExact({std::vector<int64_t>(15, 2), ReversedAxes(15)});
  std::vector<int64_t> dims(kMaxRank, 1);
  dims[3] = dims[40] = dims[63] = 5;
  ExpectExact({dims, ReversedAxes(kMaxRank)});
}

TEST_P(TransposeSuite, MatchesTheReferenceOnRandomViews) {
  std::mt19937_64 random(2024);
  const std::vector<DataType>& dtypes = GetParam().dtypes;
  for (int i = 0; i < GetParam().random_cases && !HasFailure(); ++i) {
    const TransposeCase test = RandomCase(random);
    ExpectExact(test, dtypes[random() % dtypes.size()]);
  }
}

TEST_P(TransposeSuite, AllocatesADenseResult) {
  const DenseTensor x = RandomTensor(DataType::FLOAT32, {2, 3, 4});
  DenseTensor out;
  Transpose(context(), Upload(x), {-1, 0, 1}, &out);
  EXPECT_EQ(out.place(), context().GetPlace());
  EXPECT_TRUE(SameBits(Download(out), ReferenceTranspose(x, {2, 0, 1})));
}

TEST_P(TransposeSuite, GivesAnEmptyResultItsShape) {
  DenseTensor out;
  Transpose(context(), Upload(RandomTensor(DataType::FLOAT32, {0, 2048})), {1, 0}, &out);
  EXPECT_EQ(out.dims(), DDim({2048, 0}));
}

TEST_P(TransposeSuite, TakesTheInputAsTheOutput) {
  const DenseTensor host = RandomTensor(DataType::FLOAT32, {80000, 5, 5});
  DenseTensor x = Upload(host);
  const void* storage = x.data();
  Transpose(context(), x, {0, 2, 1}, &x);
  EXPECT_EQ(x.data(), storage);
  EXPECT_TRUE(SameBits(Download(x), ReferenceTranspose(host, {0, 2, 1})));

  Transpose(context(), x, {2, 0, 1}, &x);  // A new shape, so new storage.
  EXPECT_TRUE(SameBits(Download(x), ReferenceTranspose(host, {1, 0, 2})));
}

TEST_P(TransposeSuite, UndoesItselfInTheGradient) {
  const DenseTensor x = RandomTensor(DataType::FLOAT32, {3, 4, 5, 6});
  DenseTensor x_grad;
  TransposeGrad(context(), Upload(ReferenceTranspose(x, {3, 0, 2, 1})), {-1, 0, 2, 1}, &x_grad);
  EXPECT_TRUE(SameBits(Download(x_grad), x));
}

TEST_P(TransposeSuite, MakesAViewContiguous) {
  const DenseTensor x = RandomTensor(DataType::FLOAT32, {6, 7});
  const DenseTensor dense = Contiguous(context(), Upload(x).View({7, 6}, {1, 7}));
  EXPECT_TRUE(SameBits(Download(dense), ReferenceTranspose(x, {1, 0})));
}

TEST_P(TransposeSuite, RefusesBadAxesAndChangesNothing) {
  const DenseTensor x = Upload(RandomTensor(DataType::FLOAT32, {2, 3, 4}));
  const DenseTensor before = RandomTensor(DataType::FLOAT32, {5}, 7);
  DenseTensor out = Upload(before);
  const std::pair<std::vector<int>, std::string> faults[] = {{{0, 0, 1}, "axis 0 is repeated"},
                                                             {{0, 1, 3}, "axis 3 is out of range"},
                                                             {{2, -1, 0}, "axis 2 is repeated"},
                                                             {{1, 0}, "has 2 axes"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { Transpose(context(), x, fault.first, &out); },
                Refuses<errors::InvalidArgument>(fault.second));
  }
  EXPECT_TRUE(SameBits(Download(out), before));
}

TEST_P(TransposeSuite, RefusesAnOutputThatCannotHoldTheResult) {
  const DenseTensor x = Upload(RandomTensor(DataType::FLOAT32, {2, 3}));
  DenseTensor storage = Upload(RandomTensor(DataType::FLOAT32, {6}));
  const auto into = [&](auto* data, DataType dtype, const DDim& dims, const DDim& strides) {
    return [&x, this, out = DenseTensor::Borrow(data, dtype, dims, strides, x.place())] {
      DenseTensor target = out;
      Transpose(context(), x, {1, 0}, &target);
    };
  };
  EXPECT_THAT(into(storage.data(), DataType::FLOAT32, {2, 3}, {}),
              Refuses<errors::InvalidArgument>("out has shape [2, 3]"));
  EXPECT_THAT(into(storage.data(), DataType::INT32, {3, 2}, {}),
              Refuses<errors::InvalidType>("out has dtype int32"));
  EXPECT_THAT(into(storage.data(), DataType::FLOAT32, {3, 2}, {1, 1}),
              Refuses<errors::InvalidArgument>("overlaps itself"));
  EXPECT_THAT(into(std::as_const(storage).data(), DataType::FLOAT32, {3, 2}, {}),
              Refuses<errors::InvalidArgument>("read-only"));
}

TEST_P(HugeTransposeSuite, MovesTwoToTheThirtyFirstElements) {
  ExpectExact({{5800, 5800, 64}, {2, 1, 0}}, DataType::UINT8);
  ExpectExact({{5800, 5800, 64}, {0, 2, 1}}, DataType::UINT8);
  ExpectExact({{46684427, 23, 2}, {0, 2, 1}}, DataType::UINT8);
}

TEST_P(HugeTransposeSuite, MovesTwoToTheThirtySecondElements) {
  ExpectExact({{1 << 22, 4, 256}, {0, 2, 1}}, DataType::UINT8);
}

TEST_P(HugeTransposeSuite, MovesLargeShapesThatBrokeOtherLibraries) {
  ExpectExact({{1, 1200, 1920, 3}, {0, 3, 1, 2}});
  ExpectExact({std::vector<int64_t>(28, 2), ReversedAxes(28)}, DataType::UINT8);
  ExpectExact({{2, (1 << 28) + 1}, {1, 0}}, DataType::FLOAT32);
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(TransposeSuite);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(HugeTransposeSuite);

}  // namespace phi::test
