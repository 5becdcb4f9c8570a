#pragma once

#include <gtest/gtest.h>

#include <string>

#include "phi/backends/gpu/gpu_context.h"
#include "test/support/transpose_suite.h"

namespace phi::test {

// The executor and the hardware each define these two.
//
// Starts a test: skips it where there is no GPU. The executor also takes on the variant's wavefront
// size and thread order.
struct GpuVariant {
  int wavefront = 32;
  bool reversed = false;
};
void SetUpGpu(const GpuVariant& variant = {});
extern const int kRandomGpuCases;

// For the shared suites, with every dtype.
BackendUnderTest GpuUnderTest(const std::string& name, PlanPolicy policy,
                              const GpuVariant& variant = {});

class GpuTest : public testing::Test {
 protected:
  void SetUp() override { SetUpGpu(); }
};

// A stream that does not wait for the default one.
class TestStream {
 public:
  TestStream();
  TestStream(const TestStream&) = delete;
  TestStream& operator=(const TestStream&) = delete;
  ~TestStream();

  void* get() const { return stream_; }

  // Records what `enqueue` queues as a graph, calls `prepare`, and then runs the graph twice.
  void CaptureAndReplay(const std::function<void()>& enqueue,
                        const std::function<void()>& prepare) const;

 private:
  void* stream_;
};

}  // namespace phi::test
