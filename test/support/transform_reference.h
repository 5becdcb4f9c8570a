#pragma once

#include "phi/infermeta/transform.h"
#include "test/support/tensors.h"

namespace phi::test {

// One element of a host tensor of an arithmetic dtype, `offset` elements past its first.
double LoadNumber(const DenseTensor& tensor, int64_t offset);
// Rounds to nearest even. Integers saturate, and take 0 for NaN.
void StoreNumber(double value, DenseTensor* tensor, int64_t offset);

// A dense host tensor that holds `values`.
DenseTensor TensorOf(DataType dtype, const DDim& dims, const std::vector<double>& values);
std::vector<double> NumbersIn(const DenseTensor& dense);

// Seeded numbers that scale without saturating, with random bits in every eighth element.
DenseTensor RandomNumbers(DataType dtype, const DDim& dims, uint64_t seed = 1);

// The naive reference: updates `out` element by element. Where fused multiply-adds or a NaN's
// payload allow several results, it takes the one in `actual`, a tensor with the strides of `out`.
void ReferenceTransform(const DenseTensor& x, const TransformOptions& options,
                        const DenseTensor& actual, DenseTensor* out);

}  // namespace phi::test
