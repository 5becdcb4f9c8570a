#pragma once

#include <any>
#include <functional>
#include <string>
#include <vector>

#include "phi/backends/onednn/onednn_context.h"
#include "phi/core/kernel_context.h"
#include "phi/graph/exec/view.h"
#include "phi/graph/graph.h"

namespace phi::inline v1::graph {

// The contexts that a model's kernels run with. They share one allocator and one pool.
struct Contexts {
  Contexts(Allocator* allocator, ThreadPool* thread_pool)
      : cpu(allocator, thread_pool), onednn(allocator, thread_pool) {}

  const DeviceContext& For(Backend backend) const {
    return backend == Backend::ONEDNN ? onednn : cpu;
  }

  CPUContext cpu;
  OneDNNContext onednn;
};

struct Buffer {
  enum Kind { kArena, kConstant, kInput, kOutput };

  Kind kind = kArena;
  int64_t bytes = 0;
  // The offset in the arena, or the number of the input or output.
  int64_t place = 0;
  Constant constant = nullptr;
};

// One call of a kernel.
struct Step {
  std::string kernel;
  Backend backend = Backend::CPU;
  std::function<void(KernelContext*)> call = {};
  std::vector<View> inputs = {};
  std::vector<std::any> attributes = {};
  std::vector<View> outputs = {};
  // Bit i is set where the first output may take the place of input i, if laid out just like it.
  unsigned in_place = 0;
  // Whether all that it does is to change a value's layout.
  bool is_transpose = false;
  // What computing one element of the result takes from a Budget, besides its bytes.
  double element_cost = 0;

  // For people.
  std::string node = {};
  std::string detail = {};
  std::string layout = {};
};

// All that a run does, for one set of input shapes. Immutable, so that threads share it.
struct Program {
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  std::vector<View> outputs;  // Each is the whole of a buffer of its own, in C order.
  int64_t arena_bytes = 0;
};

// Places the arena's buffers, so that those whose lives overlap do not, and sets its size.
void PlanArena(Program* program);

// The steps as a table, with their times if there are any.
std::string Explain(const Program& program, const std::vector<double>& seconds = {});

}  // namespace phi::inline v1::graph
