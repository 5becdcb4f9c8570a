#include "phi/backends/cpu/cpu_allocator.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "phi/backends/cpu/cpu_context.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

class CPUAllocatorTest : public testing::Test {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "under ASan every block comes from malloc, and none is kept";
#endif
    ReleaseCachedMemory();
  }

  static bool IsMapped(void* block) { return msync(block, 1, MS_ASYNC) == 0; }
};

TEST(CPUAllocator, AlignsToCacheLines) {
  for (const size_t bytes : {1, 100, 300'001, 5'000'001}) {
    const auto memory = DefaultCPUAllocator().Allocate(bytes);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(memory.get()) % 64, 0);
    std::memset(memory.get(), 1, bytes);
  }
}

TEST_F(CPUAllocatorTest, ReusesAFreedBlockAndThenGivesItBack) {
  void* first = DefaultCPUAllocator().Allocate(3'000'000).get();
  EXPECT_EQ(DefaultCPUAllocator().Allocate(3'000'100).get(), first);
  EXPECT_TRUE(IsMapped(first));
  ReleaseCachedMemory();
  EXPECT_FALSE(IsMapped(first));
}

TEST_F(CPUAllocatorTest, KeepsAtMostHalfAGibibyte) {
  std::vector<std::shared_ptr<void>> held(10);
  std::vector<void*> blocks;
  for (auto& memory : held) {
    memory = DefaultCPUAllocator().Allocate(128 << 20);
    blocks.push_back(memory.get());
  }
  held.clear();
  EXPECT_LE(std::ranges::count_if(blocks, IsMapped), 4);
}

TEST_F(CPUAllocatorTest, ReportsExhaustionAndStaysUsable) {
  EXPECT_THAT([] { CPUContext().AllocBytes(int64_t{1} << 60); },
              Refuses<errors::ResourceExhausted>("out of memory"));
  EXPECT_NE(CPUContext().AllocBytes(1 << 20), nullptr);
}

}  // namespace
}  // namespace phi::test
