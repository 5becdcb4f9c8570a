#include "phi/kernels/permute/first_sight.h"

#include <bitset>

namespace phi::inline v1 {

bool IsFirstSight(const Move& move) {
  constexpr size_t kRemembered = 512;
  thread_local std::bitset<8 * kRemembered> seen;
  thread_local size_t sights = 0;
  const size_t bit = move.Hash() % seen.size();
  if (seen[bit]) return false;
  if (++sights % kRemembered == 0) seen.reset();
  seen[bit] = true;
  return true;
}

}  // namespace phi::inline v1
