#include "phi/infermeta/transpose.h"

#include <ranges>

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

std::vector<int> IdentityAxes(int rank) {
  return std::views::iota(0, rank) | std::ranges::to<std::vector>();
}

std::vector<int> InversePermutation(std::span<const int> perm) {
  std::vector<int> inverse(perm.size());
  for (int place = 0; const int axis : perm) inverse[axis] = place++;
  return inverse;
}

std::vector<int> ReversedAxes(int rank) {
  return IdentityAxes(rank) | std::views::reverse | std::ranges::to<std::vector>();
}

Permutation TransposeInferMeta(const MetaTensor& x, const std::vector<int>& axis, MetaTensor* out) {
  Permutation perm = CheckPermutation(axis, x.dims().size());
  out->SetOutput("transpose", x.dtype(), Permute(x.dims(), perm), x.layout());
  return perm;
}

}  // namespace phi::inline v1
