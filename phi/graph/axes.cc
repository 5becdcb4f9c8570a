#include "phi/graph/axes.h"

#include <algorithm>

#include "phi/core/ddim.h"

namespace phi::inline v1::graph {
namespace {

template <typename T>
std::vector<T> Pick(const std::vector<T>& values, const Order& order) {
  std::vector<T> picked;
  picked.reserve(order.size());
  for (const int axis : order) picked.push_back(values.at(axis));
  return picked;
}

}  // namespace

Order ChannelsLast(int rank) {
  Order order = IdentityAxes(rank);
  if (rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Dims Permuted(const Dims& values, const Order& order) { return Pick(values, order); }
Order Permuted(const Order& values, const Order& order) { return Pick(values, order); }

Order WithoutUnitAxes(const Order& order, const Dims& dims) {
  Order kept = order;
  std::erase_if(kept, [&](int axis) { return dims.at(axis) == 1; });
  return kept;
}

Order OrderOfLastAxes(const Order& order, int rank) {
  return WithoutAxes(order, IdentityAxes(static_cast<int>(order.size()) - rank));
}

Order WithoutAxes(const Order& order, const std::vector<int>& axes) {
  Order kept;
  for (const int axis : order) {
    if (std::ranges::contains(axes, axis)) continue;
    const auto before = std::ranges::count_if(axes, [&](int removed) { return removed < axis; });
    kept.push_back(axis - static_cast<int>(before));
  }
  return kept;
}

Dims BroadcastDims(const Dims& a, const Dims& b) {
  if (a.size() < b.size()) return BroadcastDims(b, a);
  Dims result = a;
  for (int back = 1; back <= Rank(b); ++back) {
    int64_t& extent = result.end()[-back];
    const int64_t other = b.end()[-back];
    PADDLE_ENFORCE(
        extent == other || extent == 1 || other == 1,
        errors::InvalidArgument("shapes %s and %s do not broadcast", ToString(a), ToString(b)));
    if (extent == 1) extent = other;
  }
  return result;
}

int64_t Product(const Dims& dims, int begin, int end) {
  return product(DDim(dims.begin() + begin, dims.begin() + end));
}

int64_t Product(const Dims& dims) { return product(dims); }

std::string ToString(const Dims& dims) {
  std::string text;
  for (const int64_t extent : dims) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return '[' + text + ']';
}

}  // namespace phi::inline v1::graph
