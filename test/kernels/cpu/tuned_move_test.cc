#include "phi/kernels/cpu/move/tuned_move.h"

#include <gtest/gtest.h>

#include <cstring>
#include <thread>
#include <vector>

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
