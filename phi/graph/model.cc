#include "phi/graph/model.h"

#include <algorithm>
#include <array>

#include "phi/api/transpose.h"
#include "phi/core/lru_cache.h"
#include "phi/graph/exec/executor.h"
#include "phi/graph/exec/planner.h"
#include "phi/graph/passes/passes.h"

namespace phi::inline v1::graph {
namespace {

constexpr size_t kCachedPlans = 8;
constexpr size_t kProfiledRuns = 7;
constexpr int64_t kUsualImageSize = 224;

std::string DeclaredShape(const Port& port) {
  std::string text;
  for (size_t axis = 0; axis < port.shape->size(); ++axis) {
    const bool named = axis < port.symbols.size() && !port.symbols[axis].empty();
    const int64_t extent = (*port.shape)[axis];
    text += axis > 0 ? ", " : "";
    text += extent >= 0 ? std::to_string(extent) : named ? port.symbols[axis] : "?";
  }
  return '[' + text + ']';
}

void CheckAgainst(const Port& port, const DenseTensor& tensor) {
  PADDLE_ENFORCE_EQ(tensor.dtype(), port.dtype,
                    errors::InvalidType("input '%s' has dtype %s, but the model takes %s",
                                        port.name, tensor.dtype(), port.dtype));
  const auto fits = [](int64_t declared, int64_t extent) {
    return declared < 0 || declared == extent;
  };
  PADDLE_ENFORCE(!port.shape || std::ranges::equal(*port.shape, tensor.dims(), fits),
                 errors::InvalidArgument("input '%s' has shape %s, but the model takes %s",
                                         port.name, tensor.dims(), DeclaredShape(port)));
}

}  // namespace

class Model::State {
 public:
  State(Graph graph, const ModelOptions& options)
      : options_(options),
        contexts_(options.allocator, options.thread_pool),
        graph_(std::move(graph)),
        budget_(graph_, options.folding_allowance) {
    CheckGraph(&graph_);
    FoldConstants(contexts_, budget_, &graph_);
    // Half, so that a plan can pack what this copies.
    if (options.run_passes) FoldWeights(Budget(budget_.limit() / 2), &graph_);
    planned_ = FindPlannedInputs(graph_);
    for (const Port& port : graph_.inputs) input_ports_[port.name] = &port;
  }

  const Graph& graph() const { return graph_; }

  // Checked, dense and aligned, in the model's order.
  std::vector<DenseTensor> Arrange(const NamedTensors& given) const {
    std::vector<DenseTensor> inputs;
    inputs.reserve(graph_.inputs.size());
    for (const auto& [name, tensor] : given) {
      const auto port = input_ports_.find(name);
      PADDLE_ENFORCE(
          port != input_ports_.end(),
          errors::InvalidArgument("the model has no input '%s'; it has %s", name, InputNames()));
      CheckAgainst(*port->second, tensor);
    }
    for (const Port& port : graph_.inputs) {
      const auto found = given.find(port.name);
      PADDLE_ENFORCE(found != given.end(),
                     errors::InvalidArgument("input '%s' is missing", port.name));
      const DenseTensor& tensor = found->second;
      contexts_.cpu.CheckInput("run", port.name.c_str(), tensor);
      const bool aligned = reinterpret_cast<uintptr_t>(tensor.data()) % SizeOf(tensor.dtype()) == 0;
      if (tensor.is_contiguous() && aligned) {
        inputs.push_back(tensor);
      } else {
        Copy(contexts_.cpu, tensor, &inputs.emplace_back());
      }
    }
    return inputs;
  }

  // Shapes as declared, and no storage.
  std::vector<DenseTensor> GuessInputs() const {
    std::vector<DenseTensor> inputs;
    for (const Port& port : graph_.inputs) {
      PADDLE_ENFORCE(port.shape && !planned_[inputs.size()],
                     errors::InvalidArgument("the plan depends on input '%s': run the model first, "
                                             "or explain it with inputs",
                                             port.name));
      Dims dims = *port.shape;
      for (size_t axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis] < 0) dims[axis] = axis == 0 ? 1 : kUsualImageSize;
      }
      inputs.emplace_back(port.dtype, dims);
    }
    return inputs;
  }

  std::shared_ptr<const Executor> PlanFor(const std::vector<DenseTensor>& inputs) {
    const std::string key = KeyOf(inputs);
    std::shared_ptr<const Executor> plan = plans_.Find(key);
    if (plan == nullptr) {
      plan = std::make_shared<const Executor>(contexts_, Plan(inputs));
      plans_.Insert(key, plan);
    }
    return plan;
  }

  std::shared_ptr<const Executor> latest() {
    const std::lock_guard lock(mutex_);
    return latest_;
  }

  std::vector<DenseTensor> Run(const std::shared_ptr<const Executor>& plan,
                               const std::vector<DenseTensor>& inputs,
                               std::vector<double>* seconds) {
    std::unique_ptr<Arena> arena = arenas_.Take();
    std::vector<DenseTensor> outputs = plan->Run(inputs, arena.get(), seconds);
    arenas_.Return(std::move(arena));
    std::shared_ptr<const Executor> previous = plan;  // Let go of after the lock is.
    const std::lock_guard lock(mutex_);
    latest_.swap(previous);
    return outputs;
  }

 private:
  std::string InputNames() const {
    std::string names;
    for (const Port& port : graph_.inputs)
      names += (names.empty() ? "'" : ", '") + port.name + '\'';
    return names.empty() ? "none" : names;
  }

  // Kernels cut their work for a number of threads, so that is part of the key.
  std::string KeyOf(const std::vector<DenseTensor>& inputs) const {
    std::string key;
    const auto append = [&](int64_t number) {
      key.append(reinterpret_cast<const char*>(&number), sizeof(number));
    };
    append(contexts_.cpu.NumThreads());
    for (size_t index = 0; index < inputs.size(); ++index) {
      const DenseTensor& input = inputs[index];
      append(input.dims().size());
      std::ranges::for_each(input.dims(), append);
      if (planned_[index]) key.append(static_cast<const char*>(input.data()), input.nbytes());
    }
    return key;
  }

  Program Plan(const std::vector<DenseTensor>& inputs) {
    Graph graph = graph_;
    for (size_t index = 0; index < inputs.size(); ++index) {
      Value& value = graph.values[graph.inputs[index].value];
      value.dims = vectorize(inputs[index].dims());
      if (planned_[index])
        value.constant = MakeConstant(value.dtype, *value.dims, inputs[index].data());
    }
    return MakeProgram(std::move(graph), options_, contexts_, budget_, &convolutions_);
  }

  ModelOptions options_;
  Contexts contexts_;
  Graph graph_;
  const Budget budget_;  // Each use starts with a copy.
  std::map<std::string_view, const Port*> input_ports_;
  std::vector<bool> planned_;
  ConvolutionEmitter convolutions_;
  LruCache<std::string, Executor> plans_{kCachedPlans};
  Spares<Arena> arenas_;
  ForkSafeMutex mutex_;
  std::shared_ptr<const Executor> latest_;
};

ModelLayout ParseModelLayout(std::string_view name) {
  if (name == "auto" || name == "NHWC") return ModelLayout::kChannelsLast;
  PADDLE_ENFORCE_EQ(name, "NCHW",
                    errors::InvalidArgument("unknown layout '%s': use auto, NHWC or NCHW", name));
  return ModelLayout::kAsWritten;
}

Model::Model(Graph graph, const ModelOptions& options)
    : state_(std::make_shared<State>(std::move(graph), options)) {}

const std::vector<Port>& Model::inputs() const { return state_->graph().inputs; }
const std::vector<Port>& Model::outputs() const { return state_->graph().outputs; }

std::vector<DenseTensor> Model::Run(const NamedTensors& inputs) const {
  const std::vector<DenseTensor> arranged = state_->Arrange(inputs);
  return state_->Run(state_->PlanFor(arranged), arranged, nullptr);
}

std::string Model::Profile(const NamedTensors& inputs) const {
  const std::vector<DenseTensor> arranged = state_->Arrange(inputs);
  const std::shared_ptr<const Executor> plan = state_->PlanFor(arranged);
  std::array<std::vector<double>, kProfiledRuns> runs;
  for (std::vector<double>& seconds : runs) state_->Run(plan, arranged, &seconds);
  std::vector<double> medians;
  for (size_t step = 0; step < plan->program().steps.size(); ++step) {
    std::array<double, kProfiledRuns> times{};
    std::ranges::transform(runs, times.begin(), [&](const auto& run) { return run[step]; });
    std::ranges::sort(times);
    medians.push_back(times[kProfiledRuns / 2]);
  }
  return graph::Explain(plan->program(), medians);
}

std::string Model::Explain() const {
  std::shared_ptr<const Executor> plan = state_->latest();
  if (plan == nullptr) plan = state_->PlanFor(state_->GuessInputs());
  return graph::Explain(plan->program());
}

std::string Model::Explain(const NamedTensors& inputs) const {
  return graph::Explain(state_->PlanFor(state_->Arrange(inputs))->program());
}

}  // namespace phi::inline v1::graph
