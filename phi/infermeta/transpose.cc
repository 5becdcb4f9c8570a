#include "phi/infermeta/transpose.h"

#include <numeric>

namespace phi::inline v1 {

Permutation CheckPermutation(std::span<const int> axis, int rank) {
  PADDLE_ENFORCE_EQ(std::ssize(axis), rank,
                    errors::InvalidArgument("transpose: perm has %d axes, but the tensor has %d",
                                            axis.size(), rank));
  Permutation perm;
  uint64_t seen = 0;
  for (const int given : axis) {
    PADDLE_ENFORCE(
        given >= -rank && given < rank,
        errors::InvalidArgument("transpose: axis %d is out of range for rank %d", given, rank));
    perm.push_back(given < 0 ? given + rank : given);
    const uint64_t bit = uint64_t{1} << (perm.back() % kMaxRank);
    PADDLE_ENFORCE((seen & bit) == 0,
                   errors::InvalidArgument("transpose: axis %d is repeated in perm %s", perm.back(),
                                           Permutation(axis.begin(), axis.end())));
    seen |= bit;
  }
  return perm;
}

std::vector<int> InversePermutation(const Permutation& perm) {
  std::vector<int> inverse(perm.size());
  for (int position = 0; position < perm.size(); ++position) inverse[perm[position]] = position;
  return inverse;
}

std::vector<int> ReversedAxes(int rank) {
  std::vector<int> axis(rank);
  std::iota(axis.rbegin(), axis.rend(), 0);
  return axis;
}

Permutation TransposeInferMeta(const MetaTensor& x, const std::vector<int>& axis, MetaTensor* out) {
  Permutation perm = CheckPermutation(axis, x.dims().size());
  out->SetOutput("transpose", x.dtype(), Permute(x.dims(), perm), x.layout());
  return perm;
}

}  // namespace phi::inline v1
