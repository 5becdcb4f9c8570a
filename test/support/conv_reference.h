#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <vector>

#include "phi/infermeta/conv.h"

namespace phi::test {

// A dense host tensor of a floating dtype, with seeded values in [-1, 1].
DenseTensor RandomValues(DataType dtype, const DDim& dims, uint64_t seed = 1);

// The values of a dense host tensor of a floating dtype.
std::vector<double> ValuesOf(const DenseTensor& tensor);

// The naive convolution of dense host tensors, in float64 and in the result's own order.
std::vector<double> ReferenceConv(const DenseTensor& x, const DenseTensor& w,
                                  const std::optional<DenseTensor>& bias,
                                  const std::optional<DenseTensor>& residual,
                                  const ConvOptions& options);

// Whether the relative L2 error is within what the dtype allows (2e-5 for float32), no single value
// is far off, and the values that are not finite are the expected ones.
testing::AssertionResult CloseTo(const DenseTensor& actual, const std::vector<double>& expected);

}  // namespace phi::test
