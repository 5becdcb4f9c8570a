#include "phi/kernels/cpu/move/pieces.h"

#include <cstdlib>
#include <numeric>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"

namespace phi::inline v1::cpu {
namespace {

constexpr int64_t kMostPieces = 32;
// The ends of shorter runs would weigh more than they do in the whole move.
constexpr int64_t kShortestRun = 2048;

int64_t ShorterReach(const MoveAxis& axis) {
  return axis.extent * std::min(std::abs(axis.src_stride), axis.dst_stride);
}

}  // namespace

Pieces CutIntoPieces(const Move& normal, int64_t least_bytes) {
  Pieces pieces{normal, {}};
  if (normal.axes.empty()) return {normal, {{}}};
  MoveAxis& axis = *std::ranges::max_element(pieces.shape.axes, {}, ShorterReach);
  const int64_t count =
      std::min({kMostPieces, ShorterReach(axis) / kShortestRun, normal.bytes() / least_bytes});
  // Pieces start alike within their cache lines, where that leaves them about even.
  const int64_t whole = axis.extent;
  const int64_t even = CeilDiv(whole, std::max<int64_t>(count, 1));
  const int64_t multiple = kCacheLine / std::gcd(axis.src_stride | axis.dst_stride, kCacheLine);
  axis.extent = even >= 8 * multiple ? std::min(RoundUp(even, multiple), whole) : even;
  for (int64_t first = 0; first < whole; first += axis.extent) {
    const int64_t index = std::min(first, whole - axis.extent);
    pieces.starts.push_back({index * axis.src_stride, index * axis.dst_stride});
  }
  pieces.shape = Normalize(pieces.shape);
  return pieces;
}

}  // namespace phi::inline v1::cpu
