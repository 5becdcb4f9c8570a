#include "test/support/tensors.h"

#include <cstring>

#include "phi/backends/cpu/cpu_context.h"

namespace phi::test {
namespace {

// Calls visit(offset in a, offset in b), in elements, for each index of `dims`, in C order.
template <typename Visit>
void ForEachIndex(const DDim& dims, const DDim& a_strides, const DDim& b_strides,
                  const Visit& visit) {
  std::vector<int64_t> index(dims.size());
  int64_t a = 0;
  int64_t b = 0;
  for (int64_t left = product(dims); left > 0; --left) {
    visit(a, b);
    for (int axis = dims.size() - 1; axis >= 0; --axis) {
      a += a_strides[axis];
      b += b_strides[axis];
      if (++index[axis] < dims[axis]) break;
      a -= a_strides[axis] * dims[axis];
      b -= b_strides[axis] * dims[axis];
      index[axis] = 0;
    }
  }
}

DDim Pick(const DDim& values, const std::vector<int>& perm) {
  DDim picked;
  for (const int axis : perm) picked.push_back(values[axis < 0 ? axis + values.size() : axis]);
  return picked;
}

DenseTensor Allocated(DataType dtype, const DDim& dims) {
  DenseTensor tensor(dtype, dims);
  CPUContext().Alloc(&tensor, dtype);
  return tensor;
}

}  // namespace

void FillRandom(void* data, int64_t bytes, uint64_t seed) {
  uint64_t state = seed * 0x9E3779B97F4A7C15ULL + 1;
  for (int64_t done = 0; done < bytes; done += 8) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    const uint64_t word = state ^ (state >> 29) ^ (state >> 47);
    std::memcpy(static_cast<std::byte*>(data) + done, &word, std::min<int64_t>(8, bytes - done));
  }
}

DenseTensor RandomTensor(DataType dtype, const DDim& dims, uint64_t seed) {
  DenseTensor tensor = Allocated(dtype, dims);
  FillRandom(tensor.data(), tensor.nbytes(), seed);
  return tensor;
}

void ReferenceTranspose(const DenseTensor& x, const std::vector<int>& perm, DenseTensor* out) {
  const int64_t width = SizeOf(x.dtype());
  const auto* src = static_cast<const std::byte*>(x.data());
  auto* dst = static_cast<std::byte*>(out->data());
  ForEachIndex(out->dims(), Pick(x.strides(), perm), out->strides(), [&](int64_t from, int64_t to) {
    std::memcpy(dst + to * width, src + from * width, width);
  });
}

DenseTensor ReferenceTranspose(const DenseTensor& x, const std::vector<int>& perm) {
  DenseTensor out = Allocated(x.dtype(), Pick(x.dims(), perm));
  ReferenceTranspose(x, perm, &out);
  return out;
}

testing::AssertionResult SameBits(const DenseTensor& actual, const DenseTensor& expected) {
  if (actual.dtype() != expected.dtype() || actual.dims() != expected.dims()) {
    return testing::AssertionFailure() << Format("got %s %s, expected %s %s", actual.dtype(),
                                                 actual.dims(), expected.dtype(), expected.dims());
  }
  const int64_t width = SizeOf(actual.dtype());
  const auto* a = static_cast<const std::byte*>(actual.data());
  const auto* b = static_cast<const std::byte*>(expected.data());
  if (actual.numel() == 0 || (actual.is_contiguous() && expected.is_contiguous() &&
                              std::memcmp(a, b, actual.nbytes()) == 0)) {
    return testing::AssertionSuccess();
  }
  int64_t position = 0;
  int64_t first_wrong = -1;
  ForEachIndex(actual.dims(), actual.strides(), expected.strides(), [&](int64_t i, int64_t j) {
    if (first_wrong < 0 && std::memcmp(a + i * width, b + j * width, width) != 0) {
      first_wrong = position;
    }
    ++position;
  });
  if (first_wrong < 0) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << Format("element %d of %s differs", first_wrong, actual.dims());
}

}  // namespace phi::test
