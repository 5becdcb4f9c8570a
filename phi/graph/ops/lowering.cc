#include "phi/graph/ops/lowering.h"

namespace phi::inline v1::graph {

const View& LoweringState::ViewOf(const Graph& graph, ValueId value) {
  const auto found = views.find(value);
  if (found != views.end()) return found->second;
  return views[value] = program.AddConstant(graph.values[value].constant);
}

View Lowering::In(int index) const {
  return HasInput(index) ? state_.ViewOf(graph(), node().inputs[index]) : View();
}

View Lowering::ResidualIn() const {
  return node().residual == Residual::kNone ? View() : In(input_count() - 1);
}

void Lowering::SetOut(int index, const View& view) const {
  if (!HasOutput(index)) return;
  PADDLE_ENFORCE(
      view.dims == out_dims(index) && view.dtype == output(index).dtype,
      errors::InvalidArgument("the result is %s %s, but must be %s %s", view.dtype,
                              ToString(view.dims), output(index).dtype, ToString(out_dims(index))));
  state_.views[node().outputs[index]] = view;
}

View Lowering::Elementwise(Call call) const {
  Dims dims;
  for (View& input : call.inputs) {
    Dims aligned = input.dims;
    aligned.insert(aligned.begin(), order_.size() - aligned.size(), 1);
    input = input.Reshaped(aligned).Permuted(order_);
    dims = BroadcastDims(dims, input.dims);
  }
  call.in_place = true;
  return program().Compute(std::move(call), dims).Unpermuted(order_);
}

View Lowering::Cast(const View& view, DataType dtype) const {
  if (view.dtype == dtype) return view;
  const Order order = view.order();
  const View x = view.Permuted(order);
  return program().Compute({"cast", {x}, {dtype}}, x.dims, dtype).Unpermuted(order);
}

}  // namespace phi::inline v1::graph
