#include "phi/kernels/cpu/move/tile.h"

#include <limits>
#include <ranges>

namespace phi::inline v1::cpu {

std::vector<Offsets> ListOffsets(std::span<const MoveAxis> axes, Offsets first) {
  size_t total = 1;
  for (const MoveAxis& axis : axes) total *= axis.extent;
  std::vector<Offsets> offsets(total, first);
  size_t listed = 1;
  for (const MoveAxis& axis : std::views::reverse(axes)) {
    for (size_t i = listed; i < listed * axis.extent; ++i) {
      const Offsets& previous = offsets[i - listed];
      offsets[i] = {previous.src + axis.src_stride, previous.dst + axis.dst_stride};
    }
    listed *= axis.extent;
  }
  return offsets;
}

TileChoice CompileTile(const Move& move, const TileHints& hints) {
  TileChoice best = CompileOnePass(move, hints);
  if ((hints.barred & kTwoPassLoop) == 0) OfferTwoPassTile(Normalize(move), &best);
  return best;
}

TileChoice CompileOnePass(const Move& move, const TileHints& hints) {
  const Move normal = Normalize(move);
  TileChoice best{nullptr, std::numeric_limits<double>::infinity(), 0};
  // The dearest to plan comes last, when it is easiest to rule out.
  OfferTransposeTile(normal, hints, &best);
  if ((hints.barred & kRowLoop) == 0) OfferRowTile(normal, &best);
  OfferShuffleTile(normal, hints.barred, &best);
  if (best.tile == nullptr) OfferRowTile(normal, &best);
  return best;
}

}  // namespace phi::inline v1::cpu
