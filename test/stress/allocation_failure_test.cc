// Each allocation that a job makes fails in turn. That is an error, and the next try succeeds.

#include <atomic>
#include <functional>

#include "phi/api/conv.h"
#include "phi/api/rearrange.h"
#include "phi/api/transform.h"
#include "phi/api/transpose.h"
#include "phi/api/transpose_inplace.h"
#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/backends/onednn/onednn_context.h"
#include "test/graph/every_kernel.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

class FailingAllocator final : public Allocator {
 public:
  FailingAllocator(int failing_call, bool throws) : calls_left_(failing_call), throws_(throws) {}
  ~FailingAllocator() override { EXPECT_EQ(blocks_, 0) << "blocks were never given back"; }

  bool has_failed() const { return calls_left_ < 0; }

  std::shared_ptr<void> Allocate(size_t bytes) override {
    if (calls_left_-- == 0) return throws_ ? throw std::bad_alloc() : nullptr;
    const std::shared_ptr<void> block = DefaultCPUAllocator().Allocate(bytes);
    ++blocks_;
    return {block.get(), [this, block](void* /*memory*/) { --blocks_; }};
  }

 private:
  std::atomic<int> calls_left_;
  std::atomic<int> blocks_ = 0;
  bool throws_;
};

// A job is tried twice, and may keep state between its tries.
using Job = std::function<DenseTensor()>;

void ExpectRecovery(const std::function<Job(Allocator*)>& make_job) {
  const DenseTensor expected = make_job(&DefaultCPUAllocator())();
  for (int failing_call = 0;; ++failing_call) {
    SCOPED_TRACE(failing_call);
    FailingAllocator allocator(failing_call, /*throws=*/failing_call % 2 == 1);
    const Job job = make_job(&allocator);
    try {
      ASSERT_TRUE(SameBits(job(), expected));
      if (allocator.has_failed()) continue;
      EXPECT_GT(failing_call, 0) << "the job allocates nothing";
      return;
    } catch (const errors::ResourceExhausted&) {
      ASSERT_TRUE(allocator.has_failed());
    } catch (const std::bad_alloc&) {
      ASSERT_TRUE(allocator.has_failed());
    }
    ASSERT_TRUE(SameBits(job(), expected));
  }
}

template <typename Context>
void ExpectRecoveryOn(const std::function<void(const Context&, DenseTensor*)>& write) {
  ExpectRecovery([&](Allocator* allocator) {
    return [&, allocator] {
      DenseTensor out;
      write(Context(allocator), &out);
      return out;
    };
  });
}

TEST(FailedAllocation, InMoves) {
  const DenseTensor x = RandomTensor(DataType::UINT8, {3, 301, 403});
  ExpectRecoveryOn<CPUContext>([&](const CPUContext& context, DenseTensor* out) {
    Rearrange(context, x, "c h w -> h c w", {}, out);
    DenseTensor overlapping = out->View({403, 3, 301}, {903, 301, 1});
    Transpose(context, *out, {2, 1, 0}, &overlapping);
    TransposeInplace(context, &overlapping, {1, 2, 0});
    Transform(context, overlapping,
              {.src = "CHW", .dst = "HCW4c", .alpha = {0.5}, .dtype = DataType::FLOAT16},
              &(*out = {}));
  });
}

TEST(FailedAllocation, InAMoveThatStreams) {
  const DenseTensor x = RandomTensor(DataType::FLOAT64, {1500, 1501});
  ExpectRecoveryOn<CPUContext>(
      [&](const CPUContext& context, DenseTensor* out) { Transpose(context, x, {1, 0}, out); });
}

TEST(FailedAllocation, InOneDnnsLayouts) {
  const DenseTensor x = *Net().Random({2, 17, 5, 7});
  ExpectRecoveryOn<OneDNNContext>([&](const OneDNNContext& context, DenseTensor* out) {
    DenseTensor opaque;
    DenseTensor transposed;
    TransferLayout(context, x, DataLayout::ONEDNN, &opaque);
    Transpose(context, opaque, {0, 2, 1, 3}, &transposed);
    TransferLayout(context, transposed, DataLayout::NHWC, out);
  });
}

TEST(FailedAllocation, InEachConvAlgorithm) {
  Net net;
  const DenseTensor x = *net.Random({1, 16, 16, 16});
  const DenseTensor w = *net.Random({16, 16, 3, 3});
  const OneDNNContext onednn;
  for (const DataLayout layout : {DataLayout::NCHW, DataLayout::NHWC}) {
    ConvOptions options{.layout = layout, .mode = ConvMode::kConvolution};
    ExpectRecoveryOn<CPUContext>([&](const CPUContext& context, DenseTensor* out) {
      Convolve(context, x, w, {}, {}, options, out);
    });
    for (const ConvTiming& timing : ConvFindAlgo(onednn, x, w, options, {.seconds = 0})) {
      SCOPED_TRACE(options.algorithm = timing.name);
      ExpectRecovery([&](Allocator* allocator) {
        return [&, allocator, conv = Conv(onednn, w, {}, options)] {
          DenseTensor out;
          conv(OneDNNContext(allocator), x, {}, &out);
          return out;
        };
      });
    }
  }
}

TEST(FailedAllocation, InAModelsPlanOrRun) {
  Net net;
  const std::vector<graph::ValueId> outputs = AddEveryKernel(net);
  ExpectRecovery([&](Allocator* allocator) {
    return [&, allocator, model = std::optional<graph::Model>()]() mutable {
      if (!model) model = net.Build(outputs, {.allocator = allocator});
      return model->Run(net.feeds)[0];
    };
  });
}

}  // namespace
}  // namespace phi::test
