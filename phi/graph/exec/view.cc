#include "phi/graph/exec/view.h"

#include <algorithm>
#include <functional>

#include "phi/core/ddim.h"
#include "phi/core/integer_math.h"

namespace phi::inline v1::graph {

int64_t View::bytes() const {
  return CheckedMul(numel(), SizeOf(dtype), "the tensor's size in bytes");
}

bool View::is_dense() const {
  int64_t expected = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (dims[axis] != 1 && strides[axis] != expected) return numel() == 0;
    expected *= dims[axis];
  }
  return true;
}

Order View::order() const {
  const auto has_stride = [&](int axis) { return dims[axis] > 1 && strides[axis] != 0; };
  Order sorted = IdentityAxes(rank());
  std::erase_if(sorted, std::not_fn(has_stride));
  std::ranges::stable_sort(sorted, {}, [&](int axis) { return -std::abs(strides[axis]); });
  Order result = IdentityAxes(rank());
  for (auto next = sorted.begin(); int& axis : result) {
    if (has_stride(axis)) axis = *next++;
  }
  return result;
}

View View::Permuted(const Order& order) const {
  return {buffer, dtype, graph::Permuted(dims, order), graph::Permuted(strides, order), offset};
}

View View::Sliced(int axis, int64_t start, int64_t count, int64_t step) const {
  View slice = *this;
  slice.dims[axis] = count;
  if (count > 0) slice.offset += start * strides[axis];
  if (count > 1) slice.strides[axis] *= step;
  return slice;
}

View View::Broadcast(const Dims& to) const {
  PADDLE_ENFORCE(
      BroadcastDims(dims, to) == to,
      errors::InvalidArgument("shape %s does not broadcast to %s", ToString(dims), ToString(to)));
  View result{buffer, dtype, to, Dims(to.size()), offset};
  for (int back = 1; back <= rank(); ++back) {
    if (dims.end()[-back] != 1) result.strides.end()[-back] = strides.end()[-back];
  }
  return result;
}

// From the last axis on, each new axis is cut from a run of old ones that continue each other.
std::optional<View> View::TryReshaped(const Dims& to) const {
  View result{buffer, dtype, to, vectorize(DenseStrides(to)), offset};
  if (is_dense()) return result;
  int old = rank();
  int64_t left = 1;  // Of the run, in units of `stride`.
  int64_t stride = 1;
  for (int axis = Rank(to) - 1; axis >= 0; --axis) {
    while (left % to[axis] != 0) {
      if (dims.at(--old) == 1) continue;
      if (left == 1) stride = strides[old];
      if (strides[old] != stride * left) return std::nullopt;
      left *= dims[old];
    }
    result.strides[axis] = stride;
    stride *= to[axis];
    left /= to[axis];
  }
  return result;
}

}  // namespace phi::inline v1::graph
