// Several callers at once, through everything that they share. ThreadSanitizer runs these too.

#include <unistd.h>

#include <barrier>
#include <cstring>
#include <filesystem>
#include <functional>
#include <thread>

#include "phi/api/conv.h"
#include "phi/api/dispatch.h"
#include "phi/api/rearrange.h"
#include "phi/api/transform.h"
#include "phi/api/transpose.h"
#include "phi/api/transpose_inplace.h"
#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/io/npy.h"
#include "phi/io/transpose_file.h"
#include "test/graph/every_kernel.h"
#include "test/support/tensors.h"

// oneDNN is not instrumented, so ThreadSanitizer sees its memcpys but not the atomics that order
// them. Our own code is still checked where oneDNN calls it.
extern "C" PHI_API const char* __tsan_default_suppressions() {
  return "called_from_lib:libdnnl.so";
}

namespace phi::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;

constexpr int kCallers = 4;

// The callers start together, so that they also race for whatever is set up on first use.
void OnEachCaller(const std::function<void(int)>& work) {
  std::barrier start(kCallers);
  std::vector<std::jthread> callers;
  callers.reserve(kCallers);
  for (int caller = 0; caller < kCallers; ++caller) {
    callers.emplace_back([&, caller] {
      start.arrive_and_wait();
      work(caller);
    });
  }
}

class Threads : public testing::Test {
 protected:
  Threads() { SetNumThreads(3); }
};

TEST_F(Threads, ThePoolRunsEachTaskOnceWhileItIsResizedAndFallsAsleep) {
  OnEachCaller([](int caller) {
    const CPUContext context;
    for (int round = 0; round < 100; ++round) {
      if (caller == 0 && round % 10 == 0) SetNumThreads(1 + round / 10 % 4);
      if (round % 20 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      std::vector<int> runs(2 * static_cast<size_t>(1 + round % 17));
      context.ParallelFor(std::ssize(runs) / 2, [&](int64_t task, int /*worker*/) {
        context.ParallelFor(2, [&](int64_t half, int /*worker*/) { ++runs[2 * task + half]; });
        std::this_thread::yield();
      });
      ASSERT_THAT(runs, testing::Each(1));
      const auto fail = [](int64_t task, int /*worker*/) { throw errors::OutOfRange("%d", task); };
      ASSERT_THROW(context.ParallelFor(3, fail), errors::OutOfRange);
    }
  });
}

TEST_F(Threads, NoTwoCallersGetTheSameBlock) {
  OnEachCaller([](int caller) {
    for (size_t round = 0; round < 200; ++round) {
      const std::shared_ptr<void> block = DefaultCPUAllocator().Allocate((1 + round % 3) << 18);
      volatile int& mark = *static_cast<int*>(block.get());
      mark = caller;
      round % 50 == 0 ? ReleaseCachedMemory() : std::this_thread::yield();
      ASSERT_EQ(mark, caller);
    }
  });
}

TEST_F(Threads, MovesShareTheirCachesWhilePlansAreEvicted) {
  OnEachCaller([](int caller) {
    for (int64_t round = 0; round < 600; ++round) {
      const int64_t shape = round + caller / 2 * 300;
      DenseTensor x =
          RandomTensor(DataType::INT32, {2 + shape % 7, 2 + shape % 11, 2 + shape % 13});
      const DenseTensor expected = ReferenceTranspose(x, {2, 0, 1});
      ASSERT_TRUE(SameBits(Transpose(x, {2, 0, 1}), expected));
      ASSERT_TRUE(SameBits(Rearrange(x, Format("a b c%d -> c%d a b", shape, shape)), expected));
      const DenseTensor wide =
          Transform(x, {.src = "HWC", .dst = "CHW", .dtype = DataType::FLOAT64});
      ASSERT_EQ(wide.data<double>()[1], expected.data<int32_t>()[1]);
      DenseTensor reordered;
      DenseTensor floats = x;
      floats.set_type(DataType::FLOAT32);
      Transpose(DefaultContext(Backend::ONEDNN), floats, {2, 0, 1}, &reordered);
      ASSERT_EQ(reordered.dims(), expected.dims());
      TransposeInplace(&x, {2, 0, 1});
      ASSERT_TRUE(SameBits(x, expected));
    }
  });
}

// The larger streams through each worker's stages.
TEST_F(Threads, LargeMovesAreSplitAmongThePool) {
  for (const DDim& dims : {DDim{5, 301, 203}, DDim{3, 1201, 1203}}) {
    const DenseTensor x = RandomTensor(DataType::INT32, dims);
    const DenseTensor expected = Transpose(x, {0, 2, 1});
    OnEachCaller([&](int caller) {
      DenseTensor y;
      if (caller == 0) y = Transpose(x, {0, 2, 1});
      if (caller == 1) y = Rearrange(x, "c h w -> c w h");
      if (caller == 2) y = Transform(x, {.src = "CHW", .dst = "CWH", .dtype = DataType::FLOAT64});
      if (caller == 2) y = Transform(y, {.src = "CWH", .dst = "CWH", .dtype = DataType::INT32});
      if (caller == 3) TransposeInplace(&(y = Transpose(x, {0, 1, 2})), {0, 2, 1});
      EXPECT_EQ(std::memcmp(y.data(), expected.data(), x.nbytes()), 0) << caller;
    });
  }
}

TEST_F(Threads, FilesAreReadWhileTheLastTileIsWritten) {
  const DenseTensor x = RandomTensor(DataType::INT32, {1500, 1400});
  const DenseTensor expected = Transpose(x, {1, 0});
  OnEachCaller([&](int caller) {
    const std::string path =
        Format("%sphi_threads_%d_%d.npy", testing::TempDir(), getpid(), caller);
    WriteNpy(path, x);
    TransposeFile(path, path, {.max_memory = 8 << 20});
    EXPECT_EQ(std::memcmp(ReadNpyTensor(path).data(), expected.data(), x.nbytes()), 0);
    std::filesystem::remove(path);
  });
}

TEST_F(Threads, AConvIsPreparedAndSearchedWhileItRuns) {
  Net net;
  const DenseTensor w = *net.Random({16, 16, 3, 3});
  const ConvOptions options{.window = {.paddings = {1, 1}}, .layout = DataLayout::NHWC};
  std::vector<DenseTensor> inputs;
  std::vector<std::vector<float>> expected;
  for (int64_t width = 1; width <= 40; ++width) {
    inputs.push_back(*net.Random({1, 12, width, 16}));
    DenseTensor y;
    Convolve(CPUContext(), inputs.back(), w, {}, {}, options, &y);
    expected.push_back(Floats(y));
  }
  const Conv conv(w, {}, options);
  OnEachCaller([&](int caller) {
    for (size_t run = 0; run < inputs.size(); ++run) {
      const size_t at = run * (1 + caller / 2 * 2) % inputs.size();
      if (caller == 0 && run % 8 == 0) {
        ConvFindAlgo(DefaultConvContext(w), inputs[at], w, options, {.seconds = 0.001});
      }
      ASSERT_THAT(Floats(conv(inputs[at])), Pointwise(FloatNear(1e-4F), expected[at]));
    }
  });
}

TEST_F(Threads, AModelRunsWithMoreShapesThanItCaches) {
  Net net;
  const std::vector<graph::ValueId> outputs = AddEveryKernel(net);
  std::vector<graph::NamedTensors> feeds;
  std::vector<std::vector<float>> expected;
  for (int64_t width = 5; width < 17; ++width) {
    feeds.push_back({{"x0", *net.Random({2, 3, 9, width * 4})}});
    expected.push_back(Floats(net.Build(outputs).Run(feeds.back())[0]));
  }
  const graph::Model model = net.Build(outputs);
  OnEachCaller([&](int caller) {
    for (size_t run = 0; run < 24; ++run) {
      const size_t at = run * (1 + caller / 2 * 4) % feeds.size();
      ASSERT_THAT(Floats(model.Run(feeds[at])[0]), Pointwise(FloatNear(1e-4F), expected[at]));
      ASSERT_THAT(model.Explain(), testing::HasSubstr("conv2d"));
    }
    EXPECT_THAT(Floats(net.Build(outputs).Run(feeds[0])[0]),
                Pointwise(FloatNear(1e-4F), expected[0]));
  });
}

}  // namespace
}  // namespace phi::test
