#pragma once

#include <span>
#include <vector>

#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

// Output axis i is input axis perm[i]. Checked, and free of negative axes.
using Permutation = AxisVector<int>;

// Resolves negative axes. Throws unless `axis` names each of `rank` axes once.
PHI_API Permutation CheckPermutation(std::span<const int> axis, int rank);

PHI_API std::vector<int> IdentityAxes(int rank);
PHI_API std::vector<int> InversePermutation(std::span<const int> perm);

// The default of the front ends: every axis, last first.
PHI_API std::vector<int> ReversedAxes(int rank);

inline DDim Permute(const DDim& values, const Permutation& perm) {
  DDim permuted;
  for (const int axis : perm) permuted.push_back(values[axis]);
  return permuted;
}

// Gives `out` the shape of the result, and the dtype and layout tag of `x`.
// Returns the checked axes.
PHI_API Permutation TransposeInferMeta(const MetaTensor& x, const std::vector<int>& axis,
                                       MetaTensor* out);

}  // namespace phi::inline v1
