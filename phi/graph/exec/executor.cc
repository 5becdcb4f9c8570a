#include "phi/graph/exec/executor.h"

#include <chrono>

#include "phi/api/transpose.h"

namespace phi::inline v1::graph {
namespace {

void* AddressOf(const View& view, std::span<void* const> addresses) {
  if (view.offset == 0) return addresses[view.buffer];
  return static_cast<std::byte*>(addresses[view.buffer]) + view.offset * SizeOf(view.dtype);
}

DenseTensor Bind(const View& view, void* address) {
  return DenseTensor::Borrow(address, view.dtype, view.dims, view.strides);
}

}  // namespace

BoundStep::BoundStep(const Contexts& contexts, const Step& step)
    : contexts_(contexts),
      step_(step),
      tensors_(step.inputs.size() + step.outputs.size()),
      arguments_(&contexts.For(step.backend)) {
  DenseTensor* tensor = tensors_.data();
  for (const View& view : step.inputs) {
    arguments_.EmplaceBackInput(view ? tensor : nullptr);
    ++tensor;
  }
  for (const View& view : step.outputs) {
    arguments_.EmplaceBackOutput(view ? tensor : nullptr);
    ++tensor;
  }
  for (const std::any& attribute : step.attributes) arguments_.EmplaceBackAttr(attribute);
}

void BoundStep::Run(std::span<void* const> addresses) {
  DenseTensor* tensor = tensors_.data();
  for (const auto* views : {&step_.inputs, &step_.outputs}) {
    for (const View& view : *views) {
      if (view && (!tensor->initialized() || tensor->data() != AddressOf(view, addresses))) {
        *tensor = Bind(view, AddressOf(view, addresses));
      }
      ++tensor;
    }
  }
  step_.call(&arguments_);

  // A plug-in's kernel may hand back storage of its own.
  tensor = tensors_.data() + step_.inputs.size();
  for (const View& view : step_.outputs) {
    if (view && tensor->data() != AddressOf(view, addresses)) {
      DenseTensor planned = Bind(view, AddressOf(view, addresses));
      Copy(contexts_.cpu, *tensor, &planned);
      *tensor = planned;
    }
    ++tensor;
  }
}

std::vector<DenseTensor> Executor::Run(std::span<const DenseTensor> inputs, Arena* arena,
                                       std::vector<double>* seconds) const {
  std::vector<DenseTensor> outputs;
  outputs.reserve(program_.outputs.size());
  for (const View& view : program_.outputs) {
    contexts_.cpu.Alloc(&outputs.emplace_back(view.dtype, view.dims), view.dtype);
  }

  if (arena->bytes < program_.arena_bytes) {
    *arena = {};
    *arena = {contexts_.cpu.AllocBytes(program_.arena_bytes), program_.arena_bytes};
  }
  const auto address_of = [&](const Buffer& buffer) -> const void* {
    switch (buffer.kind) {
      case Buffer::kInput:
        return inputs[buffer.place].data();
      case Buffer::kOutput:
        return outputs[buffer.place].data();
      case Buffer::kConstant:
        return buffer.constant != nullptr ? buffer.constant->data() : nullptr;
      default:
        return static_cast<std::byte*>(arena->memory.get()) + buffer.place;
    }
  };
  std::vector<void*> addresses(program_.buffers.size());
  for (size_t id = 0; id < addresses.size(); ++id) {
    addresses[id] = const_cast<void*>(address_of(program_.buffers[id]));
  }

  std::unique_ptr<std::deque<BoundStep>> steps = bound_steps_.Take();
  using Clock = std::chrono::steady_clock;
  for (size_t index = 0; index < program_.steps.size(); ++index) {
    if (index == steps->size()) steps->emplace_back(contexts_, program_.steps[index]);
    const auto start = seconds != nullptr ? Clock::now() : Clock::time_point();
    try {
      (*steps)[index].Run(addresses);
    } catch (const Error& error) {
      Rethrow(error, program_.steps[index].node);
    }
    if (seconds != nullptr) {
      seconds->push_back(std::chrono::duration<double>(Clock::now() - start).count());
    }
  }
  bound_steps_.Return(std::move(steps));
  return outputs;
}

}  // namespace phi::inline v1::graph
