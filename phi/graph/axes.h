#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "phi/infermeta/transpose.h"

namespace phi::inline v1::graph {

using Dims = std::vector<int64_t>;

// A layout: a value's axes as they lie in memory, outermost first. NHWC is {0, 2, 3, 1}.
using Order = std::vector<int>;

Order ChannelsLast(int rank);

// Element i of the result is values[order[i]].
Dims Permuted(const Dims& values, const Order& order);
Order Permuted(const Order& values, const Order& order);

// The order less its axes of extent 1. Orders that agree in this describe the same bytes.
Order WithoutUnitAxes(const Order& order, const Dims& dims);

// The order of an operand of lower rank, which broadcasting aligns with the last axes.
Order OrderOfLastAxes(const Order& order, int rank);

// The order that is left once `axes` are removed, and the others renumbered.
Order WithoutAxes(const Order& order, const std::vector<int>& axes);

// NumPy's rule. Throws where the shapes do not broadcast.
Dims BroadcastDims(const Dims& a, const Dims& b);

// The product of the extents from `begin` up to `end`. Throws on overflow.
int64_t Product(const Dims& dims, int begin, int end);
int64_t Product(const Dims& dims);

inline int Rank(const Dims& dims) { return static_cast<int>(dims.size()); }

// As "[1, 3, 224, 224]".
PHI_API std::string ToString(const Dims& dims);

}  // namespace phi::inline v1::graph
