#pragma once

#include <map>
#include <string>
#include <vector>

#include "phi/core/meta_tensor.h"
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
};

// Gives `out` the shape of the result, and the dtype and layout tag of `x`.
PHI_API RearrangeSpec RearrangeInferMeta(const MetaTensor& x, const RearrangePattern& pattern,
                                         const AxisExtents& extents, MetaTensor* out);

}  // namespace phi::inline v1
