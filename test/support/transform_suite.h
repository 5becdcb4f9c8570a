#pragma once

#include "phi/infermeta/transform.h"
#include "test/support/transpose_suite.h"

namespace phi::test {

struct TransformCase {
  DDim dims;  // Of `x`.
  TransformOptions options;
  // Other than 0, these seed a view of a larger array: sliced, stepped and flipped.
  uint64_t src_view = 0;
  uint64_t dst_view = 0;
};

// The one table of transforms, layout transfers and rearrangements that every back end must pass.
// Instantiate it with the back end's BackendUnderTest, and HugeTransformSuite with the prefix Huge.
class TransformSuite : public TransposeSuite {
 protected:
  // The back end's dtypes that can be cast and scaled.
  std::vector<DataType> NumberTypes() const;
  bool Supports(DataType dtype) const;

  // Checks the result in a dirty output, and that every byte around it is untouched.
  void ExpectRight(const TransformCase& test, DataType from, DataType to) const;
  // Every float16 and bfloat16 to float32 and back, in the layout of the one letter `axis`.
  void ExpectRightSixteenBitCasts(const std::string& axis) const;

  // Transforms a dense host tensor into a new one.
  DenseTensor Run(const DenseTensor& host, const TransformOptions& options) const;
};

class HugeTransformSuite : public TransformSuite {};

}  // namespace phi::test
