#include "phi/infermeta/transfer_layout.h"

#include <algorithm>

namespace phi::inline v1 {

void CheckPlainLayout(DataLayout layout, int rank) {
  PADDLE_ENFORCE_NE(layout, DataLayout::ONEDNN,
                    errors::InvalidArgument("transfer_layout: only the onednn back end converts "
                                            "to or from the layout ONEDNN"));
  PADDLE_ENFORCE_NE(layout, DataLayout::ANY,
                    errors::InvalidArgument("transfer_layout: the tag %s does not say where the "
                                            "channels are",
                                            layout));
  PADDLE_ENFORCE(
      rank == 5 || (layout != DataLayout::NCDHW && layout != DataLayout::NDHWC),
      errors::InvalidArgument("transfer_layout: %s has 5 axes, but x has %d", layout, rank));
}

std::vector<int> LayoutPermutation(DataLayout from, DataLayout to, int rank) {
  CheckPlainLayout(from, rank);
  CheckPlainLayout(to, rank);
  std::vector<int> perm = IdentityAxes(rank);
  if (rank > 2 && IsChannelsLast(from) != IsChannelsLast(to)) {
    std::rotate(perm.begin() + 1, IsChannelsLast(to) ? perm.begin() + 2 : perm.end() - 1,
                perm.end());
  }
  return perm;
}

}  // namespace phi::inline v1
