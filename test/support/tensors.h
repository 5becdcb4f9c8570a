#pragma once

#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "phi/core/dense_tensor.h"

namespace phi::test {

// Seeded random bytes: every bit pattern of every dtype, NaNs and denormals included.
void FillRandom(void* data, int64_t bytes, uint64_t seed);

// A dense tensor on the host that owns its storage.
DenseTensor RandomTensor(DataType dtype, const DDim& dims, uint64_t seed = 1);

// The naive reference: writes `x` transposed into `out`, element by element, by their strides.
void ReferenceTranspose(const DenseTensor& x, const std::vector<int>& perm, DenseTensor* out);
DenseTensor ReferenceTranspose(const DenseTensor& x, const std::vector<int>& perm);

// Whether two host tensors have the same dtype, shape and bits, whatever their strides.
testing::AssertionResult SameBits(const DenseTensor& actual, const DenseTensor& expected);

// For EXPECT_THAT([&] { ... }, Refuses<errors::InvalidArgument>("axis 3")).
template <typename ErrorType>
auto Refuses(const std::string& cause) {
  return testing::ThrowsMessage<ErrorType>(testing::HasSubstr(cause));
}

}  // namespace phi::test
