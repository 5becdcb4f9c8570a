#include "phi/kernels/cpu/move/tuned_move.h"

#include <gtest/gtest.h>

#include <cstring>
#include <thread>
#include <vector>

#include "phi/kernels/cpu/move/pieces.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

constexpr int kEnoughCalls = 100'000;
// Small enough for every variation to apply to a small move.
constexpr cpu::CacheSizes kCaches{12 << 10, 64 << 10, 1 << 20};

// Repeats one transpose of 32-bit elements until its plan has settled, and checks every result.
void RepeatUntilSettled(cpu::TunedMove* tuned, int rows, int columns) {
  std::vector<int32_t> src(int64_t{rows} * columns);
  std::vector<int32_t> expected(src.size());
  for (int i = 0; i < rows * columns; ++i) src[i] = expected[i % columns * rows + i / columns] = i;
  for (int call = 0; call < kEnoughCalls && !tuned->settled(); ++call) {
    std::vector<int32_t> dst(src.size());
    tuned->Run(CPUContext(), src.data(), dst.data());
    ASSERT_TRUE(dst == expected) << "call " << call;
  }
  EXPECT_TRUE(tuned->settled());
}

Move Transposition(int64_t rows, int64_t columns) {
  return {{{rows, 4 * columns, 4}, {columns, 4, 4 * rows}}, 4};
}

TEST(TunedMove, IsExactOnEveryCallWhileItsPlansCompete) {
  for (const auto& [rows, columns] : {std::pair(301, 257), {256, 512}, {9, 5000}, {20000, 3}}) {
    cpu::TunedMove tuned(Transposition(rows, columns), {kCaches});
    EXPECT_FALSE(tuned.settled());
    RepeatUntilSettled(&tuned, rows, columns);
  }
}

TEST(TunedMove, IsExactWhileItsPlansCompeteOnPieces) {
  const int threads = GetNumThreads();
  SetNumThreads(1);
  for (const auto& [rows, columns] : {std::pair(1031, 2053), {3, 700'001}}) {
    cpu::TunedMove tuned(Transposition(rows, columns), {kCaches});
    RepeatUntilSettled(&tuned, rows, columns);
  }
  SetNumThreads(threads);
}

TEST(Pieces, KeepTheirRunsLongAndCoverTheMove) {
  const cpu::Pieces pieces = cpu::CutIntoPieces(Normalize(Transposition(1000, 2100)), 1);
  EXPECT_EQ(pieces.shape.elements(), 1000 * 528);
  std::vector<int64_t> starts(pieces.starts.size());
  std::ranges::transform(pieces.starts, starts.begin(), [](const auto& at) { return at.src / 4; });
  EXPECT_EQ(starts, (std::vector<int64_t>{0, 528, 2 * 528, 2100 - 528}));
  EXPECT_EQ(cpu::CutIntoPieces(Normalize(Transposition(1000, 2100)), 5 << 20).starts.size(), 1);
}

TEST(TunedMove, ServesSeveralThreadsAtOnce) {
  cpu::TunedMove tuned(Transposition(200, 300), {kCaches});
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int i = 0; i < 3; ++i) threads.emplace_back(RepeatUntilSettled, &tuned, 200, 300);
}

TEST(TunedMove, LeavesSmallMovesAlone) {
  EXPECT_TRUE(cpu::TunedMove(Transposition(16, 16), {kCaches}).settled());
}

}  // namespace
}  // namespace phi::test
