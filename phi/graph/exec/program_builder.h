#pragma once

#include <map>
#include <string_view>

#include "phi/core/kernel.h"
#include "phi/graph/budget.h"
#include "phi/graph/exec/program.h"

namespace phi::inline v1::graph {

// The registered kernel of this name: the CPU's, else oneDNN's. Throws where there is none.
const Kernel& FindKernel(std::string_view name, DataType dtype);

// Whether a plug-in's kernel stands in for the library's. It must then be called, not fused away.
bool IsReplaced(const Kernel& kernel);

// A kernel's arguments, in the order of its signature.
struct Call {
  std::string_view kernel;
  std::vector<View> inputs;
  std::vector<std::any> attributes = {};
  bool in_place = false;
  std::string detail = {};
  double element_cost = 0;  // As Step's.
};

// Collects buffers and steps. Whatever depends on constants alone is computed at once instead.
class ProgramBuilder {
 public:
  // An eager builder, which is given nothing but constants, runs every step at once.
  ProgramBuilder(const Contexts& contexts, Budget* budget, bool eager)
      : contexts_(contexts), budget_(*budget), eager_(eager) {}

  const Contexts& contexts() const { return contexts_; }
  Budget& budget() const { return budget_; }
  // Says what the next steps belong to.
  void BeginNode(std::string node, std::string layout);

  View AddInput(int number, DataType dtype, const Dims& dims);
  View AddConstant(Constant constant);
  View AddScalar(float value) { return AddConstant(MakeConstant(DataType::FLOAT32, {}, &value)); }
  // To be filled and become a constant. The budget pays for it.
  std::shared_ptr<DenseTensor> NewTable(DataType dtype, const Dims& dims);
  // Dense and in C order.
  View Allocate(DataType dtype, const Dims& dims);
  View Allocate(DataType dtype, const Dims& dims, const Order& order);
  void AddOutput(const View& view);

  // The storage behind a view, if that is constant.
  const Constant& ConstantOf(const View& view) const;
  // A view of a constant, as a tensor of its own.
  Constant Evaluate(const View& view);

  // The same values, dense and in C order. Each is moved once, however many ask for it.
  View Dense(const View& view);
  // A view where strides can express it, else a copy.
  View Reshape(const View& view, const Dims& dims);
  void Move(const View& from, const View& to);

  // Calls a kernel, first moving the inputs that it cannot read as they lie.
  void Emit(Call call, std::vector<View> outputs);
  // The same for one new output, which has the first input's dtype unless another is given.
  View Compute(Call call, const Dims& dims, DataType dtype = DataType::UNDEFINED);
  void Emit(Step step);

  Program Finish() &&;

 private:
  View AddBuffer(Buffer buffer, DataType dtype, const Dims& dims);
  View Produce(bool constant, DataType dtype, const Dims& dims,
               FunctionRef<void(const View&)> write);
  Step MoveStep(const View& from, const View& to) const;

  const Contexts& contexts_;
  Budget& budget_;
  bool eager_;
  Program program_;
  std::vector<void*> addresses_;  // Of the buffers that eager steps have used.
  std::map<View, View> dense_;
  std::string node_;
  std::string layout_;
};

}  // namespace phi::inline v1::graph
