#pragma once

#include "phi/infermeta/conv.h"
#include "test/support/transpose_suite.h"

namespace phi::test {

// The dims are given channels first, whichever layout the options name.
struct ConvCase {
  DDim x_dims;
  DDim w_dims;
  ConvOptions options = {};
  bool has_bias = true;
};

// The convolutions that every back end must pass. Instantiate it with the back end's convolution
// dtypes, float32 first, and HugeConvSuite with the prefix Huge.
class ConvSuite : public TransposeSuite {
 protected:
  // Checks every algorithm that applies against the reference.
  void ExpectRight(const ConvCase& test, DataType dtype) const;
  // The same in both layouts, in float32.
  void ExpectRight(ConvCase test) const;
  // The same for given host tensors, through Conv.
  void ExpectRightOn(const DenseTensor& x, const DenseTensor& w, ConvOptions options) const;
};

class HugeConvSuite : public ConvSuite {};

}  // namespace phi::test
