#pragma once

#include <map>
#include <string>
#include <vector>

#include "phi/core/ddim.h"
#include "phi/infermeta/rearrange_pattern.h"

namespace phi::inline v1 {

// The extents of named axes, where the tensor's shape does not settle them: {{"p", 2}}.
using AxisExtents = std::map<std::string, int64_t>;

// A tensor seen with its grouped axes apart.
struct PHI_API SplitShape {
  // The strides of the parts, for a tensor with `strides`. A split needs no copy, whatever they
  // are.
  DDim Strides(const DDim& strides) const;

  DDim dims;
  AxisVector<int> owners;  // For each part, the tensor's axis that it is a part of.
};

// A rearrangement is the transpose of the split input into the split result. Parts of extent 1 are
// left out, and so is every part of an empty tensor.
struct RearrangeSpec {
  SplitShape x;
  SplitShape out;
  std::vector<int> perm;
  DDim out_dims;  // Not split.
};

// Checks the pattern and the extents against the shape of the input.
PHI_API RearrangeSpec InferRearrange(const DDim& x_dims, const RearrangePattern& pattern,
                                     const AxisExtents& extents);

}  // namespace phi::inline v1
