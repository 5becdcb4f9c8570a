#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "phi/kernels/cpu/inplace/run_in_place.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

// Runs its jobs last first, which exposes one that counts on another's having run.
class BackwardPool final : public ThreadPool {
 public:
  explicit BackwardPool(int size) : size_(size) {}
  int NumThreads() const override { return size_; }
  void Run(int jobs, FunctionRef<void(int)> job) override {
    while (jobs > 0) job(--jobs);
  }

 private:
  int size_;
};

std::vector<int> Shuffled(int rank, std::mt19937* random) {
  std::vector<int> perm(rank);
  std::ranges::iota(perm, 0);
  std::ranges::shuffle(perm, *random);
  return perm;
}

Move DenseMove(const DDim& dims, const std::vector<int>& perm) {
  const Permutation axes = CheckPermutation(perm, dims.size());
  return Normalize(TransposeMove(DenseTensor(DataType::UINT8, dims), axes,
                                 DenseTensor(DataType::UINT8, Permute(dims, axes))));
}

// Extents of very different sizes, whose product is near `elements`.
DDim RandomDims(int rank, double elements, std::mt19937* random) {
  std::vector<double> shares(rank);
  for (double& share : shares) share = std::uniform_real_distribution(0.1, 1.0)(*random);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  DDim dims;
  for (const double share : shares) dims.push_back(std::lround(std::pow(elements, share / total)));
  return dims;
}

// Limits in miniature take small tensors down every path.
TEST(InPlaceSteps, EveryKindOfPlanMatchesTheReference) {
  std::mt19937 random(1);
  std::set<std::array<int, 3>> passes_seen;
  std::set<size_t> peels_seen;
  int shifts_in_lanes = 0;
  for (int round = 0; round < 600; ++round) {
    const int rank = 2 + round % 5;
    const DDim dims = RandomDims(rank, round % 8 == 0 ? 400000 : 40000, &random);
    const std::vector<int> perm = Shuffled(rank, &random);
    const Move move = DenseMove(dims, perm);
    if (move.axes.empty()) continue;
    BackwardPool pool(1 + round % 3);
    const cpu::InPlaceLimits limits{move.bytes() / 5 + 6 * std::min<int64_t>(move.width, 16 << 10),
                                    pool.NumThreads(), 256 << round % 7};
    const cpu::InPlaceSteps steps = cpu::ChooseInPlaceSteps(move, limits);
    ASSERT_LE(steps.ScratchBytes(), limits.scratch_bytes);
    passes_seen.insert(
        {steps.gather.has_value(), steps.cycles.has_value(), steps.scatter.has_value()});
    peels_seen.insert(steps.peeled.size());
    for (const auto& pass : {steps.gather, steps.scatter}) {
      shifts_in_lanes += pass.has_value() && pass->Shifts() && pass->lanes > 1;
    }

    DenseTensor x = RandomTensor(DataType::UINT8, dims, round);
    const DenseTensor expected = ReferenceTranspose(x, perm);
    cpu::RunInPlaceSteps(round % 2 == 0 ? CPUContext(nullptr, &pool) : CPUContext(), steps,
                         x.data());
    ASSERT_TRUE(SameBits(x.Resize(expected.dims()), expected)) << move << '\n' << steps;
  }
  EXPECT_GE(passes_seen.size(), 5);
  EXPECT_THAT(peels_seen, testing::ElementsAre(0, 1, 2));
  EXPECT_GT(shifts_in_lanes, 0);
}

void ExpectWidePieces(const DDim& dims, const std::vector<int>& perm, int threads) {
  const Move move = DenseMove(dims, perm);
  if (move.axes.empty() || move.bytes() < 1 << 17) return;
  const cpu::InPlaceSteps steps =
      cpu::ChooseInPlaceSteps(move, cpu::DefaultInPlaceLimits(move.bytes(), threads));
  EXPECT_LE(steps.ScratchBytes(), move.bytes() / 20 + (4 << 20));
  if (steps.cycles.has_value()) {
    EXPECT_GE(steps.cycles->width, 64) << move << '\n' << steps;
  }
}

TEST(InPlaceSteps, AnyShapeUpToATebibyteFitsTheLimitWithWidePieces) {
  std::mt19937 random(2);
  for (int round = 0; round < 1000; ++round) {
    const int rank = 2 + round % 9;
    const double bytes = std::exp2(std::uniform_real_distribution(20.0, 40.0)(random));
    ExpectWidePieces(RandomDims(rank, bytes, &random), Shuffled(rank, &random), 1 << round % 8);
  }
}

// No cut divides such an axis, and a single index of it is too much to peel.
TEST(InPlaceSteps, SoDoShapesOfSmallPrimes) {
  for (const int64_t prime : {2, 3, 7, 13, 19, 23, 29, 31, 37, 41, 43, 53, 67, 83, 101, 127}) {
    for (DDim dims{prime, prime}; product(dims) < int64_t{1} << 42; dims.push_back(prime)) {
      ExpectWidePieces(dims, ReversedAxes(dims.size()), 2);
    }
  }
}

TEST(InPlaceSteps, TooLittleScratchIsRefused) {
  const Move move = DenseMove({1009, 1013}, {1, 0});
  EXPECT_THAT([&] { cpu::ChooseInPlaceSteps(move, {100, 1, 4096}); },
              Refuses<errors::ResourceExhausted>("100 bytes of scratch"));
}

}  // namespace
}  // namespace phi::test
