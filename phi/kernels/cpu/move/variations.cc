#include "phi/kernels/cpu/move/variations.h"

namespace phi::inline v1::cpu {
namespace {

// Whether a move finds its tensors in the cache depends on what else the machine does.
void OtherStores(const Contest& contest, Recipe* recipe) {
  // Streaming is seldom faster than this, and its trial empties the cache of the destination.
  constexpr double kStreamedBytesPerNs = 20;
  const auto& [normal, setting, tried, bytes_per_ns] = contest;
  if (normal.bytes() < 2 * setting.caches.l2) return;
  if (recipe->streams) {
    *recipe = DirectRecipe(normal, setting);
  } else if (CanStream(normal) && bytes_per_ns < kStreamedBytesPerNs) {
    *recipe = StreamingRecipe(normal, setting);
  }
}

// Handing work over costs several times more between some cores than between others.
template <int kPercent>
void ScaleThreads(const Contest& contest, Recipe* recipe) {
  if (contest.normal.bytes() > recipe->threads * contest.setting.caches.l2 / 4) return;
  recipe->threads = std::max<int64_t>(recipe->threads * kPercent / 100, 1);
}

void NextLoop(const Contest& contest, Recipe* recipe) { recipe->hints.barred = contest.tried; }

// Long rows copy at one speed in any order, and each new order moves them between cores' caches.
bool OrderMatters(const Contest& contest) {
  const bool is_cached = MayBeCached(contest.normal, contest.setting.caches);
  return contest.normal.width < (is_cached ? 4 : 16) * kCacheLine;
}

// The tile's size is in twelfths of the room for tiles, and the runs that it writes in lines.
template <int kTwelfths, int kLines>
void Reshape(const Contest& contest, Recipe* recipe) {
  if (!OrderMatters(contest)) return;
  const int64_t bytes = TileRoom(contest.setting.caches) * kTwelfths / 12;
  recipe->goal = {bytes, kCacheLine, kLines * kCacheLine * (recipe->streams ? 1 : 2), bytes};
}

template <Order kOrder>
void Walk(const Contest&, Recipe* recipe) {
  recipe->hints.order = kOrder;
}

// Aligning the source can leave the destination unaligned.
void EvenTiles(const Contest&, Recipe* recipe) { recipe->src_past_line = 0; }

void ShortSweeps(const Contest& contest, Recipe* recipe) {
  if (OrderMatters(contest)) recipe->runs_per_sweep = 256;
}

}  // namespace

std::span<const Variation> Variations(const Contest& contest) {
  static constexpr Variation kCached[] = {OtherStores,
                                          ScaleThreads<50>,
                                          ScaleThreads<200>,
                                          NextLoop,
                                          Reshape<4, 2>,
                                          Reshape<16, 2>,
                                          Reshape<1, 2>,
                                          Reshape<4, 16>,
                                          Walk<Order::kDiagonal>,
                                          Walk<Order::kAlongSource>,
                                          Walk<Order::kAlongDestination>,
                                          NextLoop,
                                          NextLoop,
                                          Reshape<1, 32>,
                                          EvenTiles,
                                          ShortSweeps};
  static constexpr Variation kUncached[] = {OtherStores,
                                            Reshape<4, 16>,
                                            Walk<Order::kAlongSource>,
                                            Reshape<16, 2>,
                                            Walk<Order::kDiagonal>,
                                            NextLoop,
                                            Reshape<4, 2>,
                                            Reshape<1, 32>,
                                            Walk<Order::kAlongDestination>,
                                            ShortSweeps,
                                            NextLoop,
                                            EvenTiles};
  if (MayBeCached(contest.normal, contest.setting.caches)) return kCached;
  return kUncached;
}

}  // namespace phi::inline v1::cpu
