#pragma once

#include <compare>
#include <optional>

#include "phi/core/data_type.h"
#include "phi/graph/axes.h"

namespace phi::inline v1::graph {

// Where a value lies in a buffer that has no address yet. Transposing, slicing, broadcasting and
// most reshaping only make another view. Strides and the offset count elements.
struct View {
  int buffer = -1;  // Negative for an optional argument that is left out.
  DataType dtype = DataType::UNDEFINED;
  Dims dims = {};
  Dims strides = {};
  int64_t offset = 0;

  explicit operator bool() const { return buffer >= 0; }
  int rank() const { return Rank(dims); }
  int64_t numel() const { return Product(dims); }
  int64_t bytes() const;
  // Dense and in C order.
  bool is_dense() const;
  // The order in which the axes lie. Those without a stride of their own stay where they are.
  Order order() const;

  View Permuted(const Order& order) const;
  // Undoes Permuted(order).
  View Unpermuted(const Order& order) const { return Permuted(InversePermutation(order)); }
  View Sliced(int axis, int64_t start, int64_t count, int64_t step = 1) const;
  // Throws where the shape does not broadcast to `to`.
  View Broadcast(const Dims& to) const;
  // Nothing where no strides can express it. That is never so for a dense view, or where axes are
  // only split, or those of extent 1 added or dropped.
  std::optional<View> TryReshaped(const Dims& to) const;
  View Reshaped(const Dims& to) const { return TryReshaped(to).value(); }

  friend auto operator<=>(const View& a, const View& b) = default;
};

}  // namespace phi::inline v1::graph
