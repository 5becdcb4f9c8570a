#include "phi/kernels/conv/select_algorithm.h"

#include <glog/logging.h>

#include <algorithm>
#include <chrono>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/lru_cache.h"
#include "phi/kernels/conv/registered_kernels.h"

namespace phi::inline v1 {
namespace {

constexpr size_t kRememberedChoices = 1024;
constexpr int kMaxTimedRuns = 50;

LruCache<ConvKey, std::string, ConvKey::Hash>& Choices() {
  static auto* const choices =
      new LruCache<ConvKey, std::string, ConvKey::Hash>(kRememberedChoices);
  return *choices;
}

// A choice holds whatever is fused.
ConvKey ChoiceKey(const DeviceContext& dev_ctx, ConvProblem problem) {
  problem.has_bias = false;
  problem.activation = {};
  problem.residual = Residual::kNone;
  return {dev_ctx, problem};
}

class EmptyPlan final : public ConvPlan {
 public:
  explicit EmptyPlan(const ConvProblem& problem) : ConvPlan(problem) {}
  int64_t workspace_bytes() const override { return 0; }
  void Run(const DeviceContext& /*dev_ctx*/, const ConvBuffers& /*buffers*/) const override {}
};

// The best of several runs, since the first finds every cache cold.
double BestSeconds(const DeviceContext& dev_ctx, const ConvPlan& plan, const ConvBuffers& buffers,
                   double budget) {
  using Clock = std::chrono::steady_clock;
  double best = std::numeric_limits<double>::infinity();
  dev_ctx.Wait();
  for (int run = 0; run == 0 || (run < kMaxTimedRuns && budget > 0); ++run) {
    const Clock::time_point start = Clock::now();
    plan.Run(dev_ctx, buffers);
    dev_ctx.Wait();
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    best = std::min(best, seconds);
    budget -= seconds;
  }
  return best;
}

}  // namespace

ConvKey::ConvKey(const DeviceContext& dev_ctx, const ConvProblem& conv)
    : problem(conv),
      backend(dev_ctx.backend()),
      parallelism(backend == Backend::GPU ? dev_ctx.GetPlace().GetDeviceId()
                                          : ContextCast<CPUContext>(dev_ctx).NumThreads()) {}

std::vector<ConvAlgorithm> ListConvAlgorithms(const DeviceContext& dev_ctx,
                                              const ConvProblem& problem, WeightUse use) {
  using Function =
      void (*)(const DeviceContext&, const ConvProblem&, WeightUse, std::vector<ConvAlgorithm>*);
  std::vector<ConvAlgorithm> algorithms;
  SelectConvKernel("conv_algorithms", dev_ctx, problem.dtype)
      .GetVariadicKernelFn<Function>()(dev_ctx, problem, use, &algorithms);
  PADDLE_ENFORCE(!algorithms.empty(),
                 errors::Unimplemented("conv: the %s back end has no algorithm for %s",
                                       dev_ctx.backend(), problem));
  return algorithms;
}

ConvAlgorithm SelectConvAlgorithm(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                  const std::string& name, WeightUse use) {
  const std::vector<ConvAlgorithm> algorithms = ListConvAlgorithms(dev_ctx, problem, use);
  const auto remembered = name.empty() ? Choices().Find(ChoiceKey(dev_ctx, problem)) : nullptr;
  const auto found =
      std::ranges::find(algorithms, remembered ? *remembered : name, &ConvAlgorithm::name);
  if (found != algorithms.end()) return *found;
  if (name.empty()) return algorithms.front();
  std::string names;
  for (const ConvAlgorithm& algorithm : algorithms) {
    names += (names.empty() ? "" : ", ") + algorithm.name;
  }
  throw errors::InvalidArgument(
      "conv: algo '%s' does not apply to %s; on the %s back end these do: %s", name, problem,
      dev_ctx.backend(), names);
}

std::unique_ptr<ConvPlan> PrepareConv(const DeviceContext& dev_ctx, const ConvAlgorithm& algorithm,
                                      const ConvProblem& problem, const ConvWeights& weights) {
  VLOG(2) << "conv " << problem << ": " << algorithm.name;
  if (problem.batch == 0) return std::make_unique<EmptyPlan>(problem);
  return algorithm.prepare(dev_ctx, problem, weights);
}

std::vector<ConvTiming> SearchConvAlgorithms(const DeviceContext& dev_ctx,
                                             const ConvProblem& problem, const void* x,
                                             const ConvWeights& weights,
                                             const ConvSearchLimits& limits) {
  PADDLE_ENFORCE_GE(limits.workspace_bytes, 0,
                    errors::InvalidArgument("conv: workspace_limit must be at least 0, not %d",
                                            limits.workspace_bytes));
  ConvProblem timed = problem;
  timed.residual = Residual::kNone;
  const std::vector<ConvAlgorithm> algorithms =
      ListConvAlgorithms(dev_ctx, timed, WeightUse::kRepeated);
  DenseTensor out(problem.dtype, problem.output_dims());
  dev_ctx.Alloc(&out, problem.dtype);

  std::vector<ConvTiming> timings;
  for (const ConvAlgorithm& algorithm : algorithms) {
    const std::unique_ptr<ConvPlan> plan = PrepareConv(dev_ctx, algorithm, timed, weights);
    const int64_t bytes = plan->workspace_bytes();
    if (bytes > limits.workspace_bytes) continue;
    const std::shared_ptr<void> workspace = dev_ctx.AllocBytes(bytes);
    const double seconds = BestSeconds(dev_ctx, *plan, {x, nullptr, out.data(), workspace.get()},
                                       limits.seconds / algorithms.size());
    timings.push_back({algorithm.name, seconds, bytes});
  }
  std::ranges::stable_sort(timings, {}, &ConvTiming::seconds);
  if (!timings.empty()) {
    Choices().Insert(ChoiceKey(dev_ctx, problem), std::make_shared<std::string>(timings[0].name));
  }
  return timings;
}

}  // namespace phi::inline v1
