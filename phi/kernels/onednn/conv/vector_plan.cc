#include "phi/kernels/onednn/conv/vector_plan.h"

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"

namespace phi::inline v1::onednn {
namespace {

// About a microsecond of arithmetic or of memory traffic, which is what a hand-over costs.
constexpr double kProductsPerWorker = 1e5;
constexpr double kProductsPerValue = 8;

// A host's allocator need not align to cache lines, and vectors that straddle two are slow.
float* NextLine(void* memory) {
  const int64_t skipped = (cpu::kCacheLine - cpu::PastLine(memory)) % cpu::kCacheLine;
  return reinterpret_cast<float*>(static_cast<std::byte*>(memory) + skipped);
}

// Packing scatters its writes, so all workers would fault on the same fresh huge page at once, and
// each would clear a copy of it. This gives every page to one worker.
void TouchPages(const CPUContext& dev_ctx, std::byte* memory, int64_t bytes) {
  constexpr int64_t kHugePage = 2 << 20;
  dev_ctx.ParallelFor(bytes / kHugePage, [=](int64_t page, int) { memory[page * kHugePage] = {}; });
}

}  // namespace

VectorPlan::VectorPlan(const CPUContext& dev_ctx, const ConvProblem& problem,
                       const ConvWeights& weights)
    : ConvPlan(problem), bias_(weights.bias_data()), workers_(WorkersFor(dev_ctx, problem)) {}

int VectorPlan::WorkersFor(const CPUContext& dev_ctx, const ConvProblem& problem) {
  const double pixels = problem.batch * problem.out_pixels();
  const double terms =
      problem.in_channels / problem.groups * problem.taps();  // NOLINT: it divides.
  const double work =
      problem.out_channels * (pixels + kProductsPerValue) * (terms + kProductsPerValue);
  return static_cast<int>(std::clamp<double>(work / kProductsPerWorker, 1, dev_ctx.NumThreads()));
}

void VectorPlan::SetTasks(int64_t tasks, int64_t scratch_floats) {
  tasks_ = tasks;
  workers_ = static_cast<int>(std::min<int64_t>(workers_, tasks));
  scratch_floats_ = RoundUp(scratch_floats, cpu::kCacheLine / sizeof(float));
}

void VectorPlan::UsePacked(const CPUContext& dev_ctx, const ConvWeights& weights,
                           const std::string& format, int64_t floats,
                           FunctionRef<void(float*)> pack) {
  packed_ = weights.Packed(Format("%s for %d lanes", format, VectorLanes()), [&] {
    const std::shared_ptr<void> memory =
        dev_ctx.AllocBytes(floats * sizeof(float) + cpu::kCacheLine);
    TouchPages(dev_ctx, static_cast<std::byte*>(memory.get()), floats * sizeof(float));
    pack(NextLine(memory.get()));
    return std::shared_ptr<const void>(memory, NextLine(memory.get()));
  });
}

int64_t VectorPlan::workspace_bytes() const {
  return scratch_floats_ > 0 ? workers_ * scratch_floats_ * sizeof(float) + cpu::kCacheLine : 0;
}

void VectorPlan::Run(const DeviceContext& dev_ctx, const ConvBuffers& buffers) const {
  const Epilogue epilogue(problem(), bias_, buffers.residual, buffers.out);
  float* const scratch = scratch_floats_ > 0 ? NextLine(buffers.workspace) : nullptr;
  const auto run_task = [&](int64_t task, int worker) {
    RunTask(task, static_cast<const float*>(buffers.x), epilogue,
            scratch + worker * scratch_floats_);
  };
  ContextCast<OneDNNContext>(dev_ctx).ParallelFor(tasks_, run_task, workers_);
}

}  // namespace phi::inline v1::onednn
