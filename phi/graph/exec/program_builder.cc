#include "phi/graph/exec/program_builder.h"

#include <algorithm>

#include "phi/core/kernel_factory.h"
#include "phi/graph/exec/executor.h"

namespace phi::inline v1::graph {
namespace {

Step StepFor(std::string_view name, const Kernel& kernel) {
  return {std::string(name), kernel.key().backend(),
          [&kernel](KernelContext* arguments) { kernel(arguments); }};
}

bool IsPermuted(const View& view) { return !std::ranges::is_sorted(view.order()); }

// Whether the vector loops can walk it: axes in order, the last one dense or repeating.
bool IsMadeOfRows(const View& view) {
  const Order axes = WithoutUnitAxes(IdentityAxes(view.rank()), view.dims);
  const int64_t stride = axes.empty() ? 1 : view.strides[axes.back()];
  return (stride == 0 || stride == 1) && !IsPermuted(view);
}

}  // namespace

const Kernel& FindKernel(std::string_view name, DataType dtype) {
  const KernelFactory& factory = KernelFactory::Instance();
  const KernelKey cpu(Backend::CPU, DataLayout::NCHW, dtype);
  const KernelKey onednn(Backend::ONEDNN, DataLayout::ONEDNN, dtype);
  const bool on_cpu = factory.HasKernel(name, cpu) || !factory.HasKernel(name, onednn);
  return factory.SelectKernelOrThrowError(name, on_cpu ? cpu : onednn).kernel;
}

bool IsReplaced(const Kernel& kernel) {
  // The library's own kernels name no particular layout, so one that does wins over them.
  return kernel.overrides() || kernel.key().layout() == DataLayout::NCHW;
}

void ProgramBuilder::BeginNode(std::string node, std::string layout) {
  node_ = std::move(node);
  layout_ = std::move(layout);
}

View ProgramBuilder::AddBuffer(Buffer buffer, DataType dtype, const Dims& dims) {
  View view{static_cast<int>(program_.buffers.size()), dtype, dims, vectorize(DenseStrides(dims))};
  buffer.bytes = view.bytes();
  program_.buffers.push_back(std::move(buffer));
  return view;
}

View ProgramBuilder::AddInput(int number, DataType dtype, const Dims& dims) {
  return AddBuffer({.kind = Buffer::kInput, .place = number}, dtype, dims);
}

View ProgramBuilder::AddConstant(Constant constant) {
  const DenseTensor& tensor = *constant;
  return AddBuffer({.kind = Buffer::kConstant, .constant = std::move(constant)}, tensor.dtype(),
                   vectorize(tensor.dims()));
}

std::shared_ptr<DenseTensor> ProgramBuilder::NewTable(DataType dtype, const Dims& dims) {
  budget_.Spend(static_cast<double>(Product(dims)) * SizeOf(dtype));
  return NewTensor(dtype, dims);
}

View ProgramBuilder::Allocate(DataType dtype, const Dims& dims) {
  return eager_ ? AddConstant(NewTable(dtype, dims)) : AddBuffer({}, dtype, dims);
}

View ProgramBuilder::Allocate(DataType dtype, const Dims& dims, const Order& order) {
  return Allocate(dtype, Permuted(dims, order)).Unpermuted(order);
}

void ProgramBuilder::AddOutput(const View& view) {
  View output = Dense(view);
  const Buffer& held = program_.buffers[output.buffer];
  if (held.kind != Buffer::kArena || held.bytes != output.bytes()) {
    const View source = std::exchange(output, Allocate(view.dtype, view.dims));
    Move(source, output);
  }
  program_.buffers[output.buffer].kind = Buffer::kOutput;
  program_.buffers[output.buffer].place = std::ssize(program_.outputs);
  program_.outputs.push_back(output);
}

const Constant& ProgramBuilder::ConstantOf(const View& view) const {
  return program_.buffers[view.buffer].constant;
}

Constant ProgramBuilder::Evaluate(const View& view) {
  const View dense = Dense(view);
  const Constant& storage = ConstantOf(dense);
  if (storage->dims() == DDim(dense.dims)) return storage;
  // The view alone would not keep borrowed storage alive.
  const auto owner = std::make_shared<std::pair<Constant, DenseTensor>>(
      storage, storage->View(dense.dims, DenseStrides(dense.dims), dense.offset));
  return {owner, &owner->second};
}

View ProgramBuilder::Produce(bool constant, DataType dtype, const Dims& dims,
                             FunctionRef<void(const View&)> write) {
  const bool was_eager = std::exchange(eager_, eager_ || constant);
  View result = Allocate(dtype, dims);
  write(result);
  eager_ = was_eager;
  return result;
}

View ProgramBuilder::Dense(const View& view) {
  if (!view || view.is_dense()) return view ? view.Reshaped(view.dims) : view;
  // Axes of extent 1 may lie anywhere, and make no other bytes.
  const View key = view.Permuted(WithoutUnitAxes(IdentityAxes(view.rank()), view.dims));
  if (const auto found = dense_.find(key); found != dense_.end()) {
    return found->second.Reshaped(view.dims);
  }
  const auto write = [&](const View& to) {
    Step step = MoveStep(view, to);
    step.is_transpose = IsPermuted(view);
    Emit(std::move(step));
  };
  return dense_[key] = Produce(ConstantOf(view) != nullptr, view.dtype, view.dims, write);
}

View ProgramBuilder::Reshape(const View& view, const Dims& dims) {
  const std::optional<View> reshaped = view.TryReshaped(dims);
  return reshaped ? *reshaped : Dense(view).Reshaped(dims);
}

Step ProgramBuilder::MoveStep(const View& from, const View& to) const {
  const View out = to.Permuted(to.order());
  const View source = from.Permuted(to.order());
  const Order order = source.order();
  const bool whole = IsPermuted(source) && source.Permuted(order).is_dense() && out.is_dense();
  const char* name = whole ? "transpose" : "contiguous";
  Step step = StepFor(name, FindKernel(name, from.dtype));
  step.inputs = {whole ? source.Permuted(order) : source};
  step.outputs = {out};
  if (whole) {
    const Order perm = InversePermutation(order);
    step.attributes = {perm};
    step.detail = "by " + ToString({perm.begin(), perm.end()});
  }
  return step;
}

void ProgramBuilder::Move(const View& from, const View& to) { Emit(MoveStep(from, to)); }

void ProgramBuilder::Emit(Call call, std::vector<View> outputs) {
  const Kernel& kernel = FindKernel(call.kernel, call.inputs[0].dtype);
  Step step = StepFor(call.kernel, kernel);
  for (const View& input : call.inputs) {
    const bool readable = input && kernel.accepts_views() && IsMadeOfRows(input);
    step.inputs.push_back(readable ? input : Dense(input));
  }
  step.attributes = std::move(call.attributes);
  step.outputs = std::move(outputs);
  step.in_place = call.in_place && (kernel.accepts_views() || !IsReplaced(kernel)) ? ~0U : 0;
  step.detail = std::move(call.detail);
  step.element_cost = call.element_cost;
  Emit(std::move(step));
}

View ProgramBuilder::Compute(Call call, const Dims& dims, DataType dtype) {
  const auto is_constant = [&](const View& view) { return !view || ConstantOf(view) != nullptr; };
  return Produce(std::ranges::all_of(call.inputs, is_constant),
                 dtype == DataType::UNDEFINED ? call.inputs[0].dtype : dtype, dims,
                 [&](const View& out) { Emit(std::move(call), {out}); });
}

void ProgramBuilder::Emit(Step step) {
  if (step.outputs[0].numel() == 0) return;
  if (!eager_) {
    step.node = node_;
    step.layout = layout_;
    program_.steps.push_back(std::move(step));
    return;
  }
  budget_.Spend(step.outputs[0].numel() * step.element_cost);
  addresses_.resize(program_.buffers.size());
  for (const auto* views : {&step.inputs, &step.outputs}) {
    for (const View& view : *views) {
      if (!view) continue;
      budget_.Spend(view.bytes() * Budget::kOperation);
      addresses_[view.buffer] = const_cast<void*>(ConstantOf(view)->data());
    }
  }
  BoundStep(contexts_, step).Run(addresses_);
}

Program ProgramBuilder::Finish() && {
  PlanArena(&program_);
  return std::move(program_);
}

}  // namespace phi::inline v1::graph
