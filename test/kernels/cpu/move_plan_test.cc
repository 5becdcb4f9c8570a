// Runs the planner's every path on every vector target, by giving it caches of several sizes.

#include "phi/kernels/cpu/move/move_plan.h"

#include <gtest/gtest.h>
#include <hwy/detect_targets.h>
#include <hwy/targets.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/move/variations.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

constexpr cpu::CacheSizes kRoomy{48 << 10, 1 << 20, 32 << 20};
constexpr cpu::CacheSizes kStreaming{48 << 10, 1 << 20, 0};
constexpr cpu::CacheSizes kTinyStreaming{3 << 10, 16 << 10, 0};

void Reference(const Move& move, int axis, const std::byte* src, std::byte* dst) {
  if (axis == move.axes.size()) return static_cast<void>(std::memcpy(dst, src, move.width));
  const auto [extent, src_stride, dst_stride] = move.axes[axis];
  for (int64_t i = 0; i < extent; ++i) {
    Reference(move, axis + 1, src + i * src_stride, dst + i * dst_stride);
  }
}

// Lays the axes out in `order`, innermost first, and returns the bytes that they span.
int64_t LayOut(Move* move, const std::vector<int>& order, int64_t MoveAxis::* stride,
               int64_t Move::* offset, std::mt19937_64* irregular) {
  int64_t span = move->width;
  for (const int index : order) {
    MoveAxis& axis = move->axes[index];
    const auto rarely = [&] { return irregular != nullptr && (*irregular)() % 5 == 0; };
    axis.*stride = span + (rarely() ? static_cast<int64_t>((*irregular)() % 9) : 0);
    const int64_t reach = axis.*stride * (axis.extent - 1);
    span += reach;
    if (rarely()) {
      axis.*stride *= -1;
      move->*offset += reach;
    }
  }
  return span;
}

class MovePlanTest : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  // The source has no margin, so that ASan sees any read outside it. Returns the plans' text.
  std::string ExpectExact(const std::vector<int64_t>& dims, const std::vector<int>& dst_order,
                          int64_t width, bool irregular = false) {
    Move move;
    move.width = width;
    for (const int64_t extent : dims) move.axes.push_back({extent, 0, 0});
    std::vector<int> src_order(dims.size());
    std::iota(src_order.rbegin(), src_order.rend(), 0);
    const auto maybe = [&] { return irregular && random_() % 2 == 0 ? &random_ : nullptr; };
    const int64_t read =
        LayOut(&move, src_order, &MoveAxis::src_stride, &Move::src_offset, maybe());
    const int64_t written = LayOut(&move, {dst_order.rbegin(), dst_order.rend()},
                                   &MoveAxis::dst_stride, &Move::dst_offset, maybe());
    move.dst_offset += 64 + (random_() % 2 == 0 ? 0 : static_cast<int64_t>(random_() % 64));

    const DenseTensor src = RandomTensor(DataType::UINT8, {read});
    DenseTensor expected = RandomTensor(DataType::UINT8, {written + 192}, 2);
    Reference(move, 0, static_cast<const std::byte*>(src.data()) + move.src_offset,
              static_cast<std::byte*>(expected.data()) + move.dst_offset);
    std::string plans;
    for (const cpu::CacheSizes& caches : {kRoomy, kStreaming, kTinyStreaming}) {
      const auto plan = cpu::MovePlan::For(Normalize(move), RecipeFor(Normalize(move), caches));
      DenseTensor dst = RandomTensor(DataType::UINT8, expected.dims(), 2);
      plan->Run(CPUContext(), src.data(), dst.data());
      plans += plan->Describe(CPUContext());
      EXPECT_TRUE(SameBits(dst, expected)) << plan->Describe(CPUContext());
    }
    return plans;
  }

  // The likeliest, or where `vary_` is set, a few random variations of it.
  cpu::Recipe RecipeFor(const Move& normal, const cpu::CacheSizes& caches) {
    const auto past_line =
        static_cast<int64_t>(random_() % 2 == 0 ? random_() % 4 * 16 : random_() % 64);
    const cpu::Contest contest{normal, {caches, past_line, random_() % 2 == 0}, random_()};
    cpu::Recipe recipe = cpu::LikelyRecipe(normal, contest.setting);
    for (int i = 0; vary_ && i < 4; ++i) {
      const std::span<const cpu::Variation> variations = cpu::Variations(contest);
      variations[random_() % variations.size()](contest, &recipe);
    }
    return recipe;
  }

  bool vary_ = false;
  std::mt19937_64 random_{7};
};

TEST_P(MovePlanTest, MovesRandomShapesWidthsAndStrides) {
  const int64_t widths[] = {1,  1, 1, 2,  2,  2,  4, 4,  4,   8,   8,
                            16, 3, 6, 12, 24, 32, 5, 63, 100, 200, 5000};
  for (int i = 0; i < 700 && !HasFailure(); ++i) {
    vary_ = i % 2 == 1;
    const int64_t width = widths[random_() % std::size(widths)];
    const int rank = 1 + static_cast<int>(random_() % 6);
    double log_size = std::uniform_real_distribution(1.0, 12.5 - std::log(width))(random_);
    std::vector<int64_t> dims;
    for (int left = rank; left > 0; --left) {
      const double share = left == 1 ? 1 : std::uniform_real_distribution(0.0, 2.0 / left)(random_);
      dims.push_back(std::llround(std::exp(log_size * share)));
      log_size *= 1 - share;
    }
    if (i % 5 == 0) dims.back() = RoundUp(dims.back(), 64);
    std::vector<int> order(rank);
    std::ranges::iota(order, 0);
    std::ranges::shuffle(order, random_);
    ExpectExact(dims, order, width, i % 3 == 0);
  }
}

TEST_P(MovePlanTest, MovesSmallExtentsWithVectors) {
  for (const int64_t width : {1, 2, 4}) {
    for (int64_t extent = 2; extent <= 17; ++extent) {
      const std::string plans =
          ExpectExact({1031, extent}, {1, 0}, width) + ExpectExact({extent, 1031}, {1, 0}, width);
      EXPECT_THAT(plans, testing::HasSubstr(hwy::TargetName(GetParam())));
      if (GetParam() <= HWY_AVX2) {
        EXPECT_THAT(plans, testing::Not(testing::HasSubstr("copies")));
      }
    }
  }
}

TEST_P(MovePlanTest, StreamsRowsThatStartAnywhereInALine) {
  for (const int64_t width : {1, 2, 4, 8, 16}) {
    EXPECT_THAT(ExpectExact({1100 / width + 1, 333}, {1, 0}, width),
                testing::HasSubstr("streaming"));
  }
}

TEST_P(MovePlanTest, StreamsFromRowsThatCrowdTheCache) {
  EXPECT_THAT(ExpectExact({192, 4096}, {1, 0}, 2), testing::HasSubstr("streaming"));
}

TEST_P(MovePlanTest, ShortensTheFirstTileToAlignTheOthers) {
  std::string plans;
  for (const int64_t width : {1, 2, 4, 8, 16}) {
    for (const int64_t rows : {3, 64, 150})
      plans += ExpectExact({rows, 4096 / width}, {1, 0}, width);
    plans += ExpectExact({4096, 3}, {1, 0}, width);
  }
  EXPECT_THAT(plans, testing::HasSubstr("tile shapes: 8"));
}

TEST_P(MovePlanTest, BringsDistantSmallAxesTogetherInTwoPasses) {
  EXPECT_THAT(ExpectExact({8, 16, 64, 2, 4}, {4, 2, 0, 1, 3}, 1), testing::HasSubstr("; then"));
}

std::vector<int64_t> Targets() {
  std::vector<int64_t> targets;
  for (int64_t left = hwy::SupportedTargets() & HWY_TARGETS; left != 0; left &= left - 1) {
    targets.push_back(left & -left);
  }
  return targets;
}

INSTANTIATE_TEST_SUITE_P(EveryTarget, MovePlanTest, testing::ValuesIn(Targets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace phi::test
