#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "phi/core/device_context.h"

namespace phi::test {

// How the shared transpose tests reach one back end. Instantiate TransposeSuite, and
// HugeTransposeSuite with the prefix Huge, in the back end's own test.
struct BackendUnderTest {
  std::string name;
  std::vector<DataType> dtypes;
  // Called once in each test. It may call GTEST_SKIP, or set the back end up.
  std::function<void()> set_up;
  std::function<const DeviceContext&()> context;
  // Copies bytes between the host and the context's place, in either direction, and waits.
  std::function<void(void* dst, const void* src, int64_t bytes)> copy;
  // Scales the number of random cases down for a slow back end.
  int random_cases = 300;
};

inline void PrintTo(const BackendUnderTest& backend, std::ostream* os) { *os << backend.name; }

// A transpose between two views. Empty strides are dense; a shift moves the view that many
// elements past a cache line.
struct TransposeCase {
  DDim dims;
  std::vector<int> perm;
  DDim src_strides = {};
  DDim dst_strides = {};
  int64_t src_shift = 0;
  int64_t dst_shift = 0;
};

class TransposeSuite : public testing::TestWithParam<BackendUnderTest> {
 protected:
  void SetUp() override;
  const DeviceContext& context() const { return GetParam().context(); }

  // Copies of a dense tensor, on the back end's place and on the host.
  DenseTensor Upload(const DenseTensor& host) const;
  DenseTensor Download(const DenseTensor& tensor) const;

  // Checks the result, and that every byte around and between its elements is untouched.
  void ExpectExact(const TransposeCase& test, DataType dtype) const;
  // The same for one dtype of each width.
  void ExpectExact(const TransposeCase& test) const;
};

class HugeTransposeSuite : public TransposeSuite {};

}  // namespace phi::test
