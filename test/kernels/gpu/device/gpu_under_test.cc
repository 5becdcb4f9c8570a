#include "test/kernels/gpu/gpu_under_test.h"

#include <memory>
#include <optional>

#include "phi/backends/gpu/gpu_call.h"

namespace phi::test {

using gpu::Check;

BackendUnderTest GpuUnderTest(const std::string& name, PlanPolicy policy,
                              const GpuVariant& variant) {
  const auto context = std::make_shared<std::optional<GPUContext>>();
  return {.name = name,
          .dtypes = {std::begin(kAllDataTypes), std::end(kAllDataTypes)},
          .set_up =
              [=] {
                SetUpGpu(variant);
                if (!testing::Test::IsSkipped()) context->emplace().SetPlanPolicy(policy);
              },
          .context = [=]() -> const DeviceContext& { return **context; },
          .copy =
              [=](void* dst, const void* src, int64_t bytes) {
                (*context)->CopyAsync(dst, src, bytes);
                (*context)->Wait();
              },
          .random_cases = kRandomGpuCases};
}

TestStream::TestStream() {
  hipStream_t stream = nullptr;
  Check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), "create a stream");
  stream_ = stream;
}

TestStream::~TestStream() {
  EXPECT_EQ(hipStreamDestroy(static_cast<hipStream_t>(stream_)), hipSuccess);
}

void TestStream::CaptureAndReplay(const std::function<void()>& enqueue,
                                  const std::function<void()>& prepare) const {
  auto* const stream = static_cast<hipStream_t>(stream_);
  hipGraph_t graph = nullptr;
  hipGraphExec_t instance = nullptr;
  Check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal), "begin a capture");
  EXPECT_NO_THROW(enqueue());
  Check(hipStreamEndCapture(stream, &graph), "end the capture");
  Check(hipGraphInstantiateWithFlags(&instance, graph, 0), "instantiate the graph");
  prepare();
  for (int run = 0; run < 2; ++run) Check(hipGraphLaunch(instance, stream), "launch the graph");
  Check(hipStreamSynchronize(stream), "finish the graph");
  Check(hipGraphExecDestroy(instance), "destroy the graph");
  Check(hipGraphDestroy(graph), "destroy the graph");
}

}  // namespace phi::test
