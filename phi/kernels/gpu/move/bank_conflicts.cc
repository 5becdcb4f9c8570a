#include "phi/kernels/gpu/move/bank_conflicts.h"

#include <algorithm>
#include <array>
#include <vector>

namespace phi::inline v1::gpu {
namespace {

constexpr uint32_t kBanks = 32;
constexpr uint32_t kBankBytes = 4;
constexpr uint32_t kSampledGroups = 12;
constexpr int kBadScore = 64;  // A conflict of more than two ways.

// The distinct places that are served together. Each takes `width` bytes of the banks.
struct Request {
  std::array<uint32_t, kBanks> offsets;
  uint32_t count;
  uint32_t width;
};

// Requests by lanes that take consecutive items, at places spread over the tile.
template <typename OffsetOf>
void Sample(uint32_t items, uint32_t width, const OffsetOf& offset_of,
            std::vector<Request>* requests) {
  const uint32_t lanes = kBanks * kBankBytes / width;
  const uint32_t groups = (items + lanes - 1) / lanes;
  for (uint32_t group = 0; group < groups; group += (groups / kSampledGroups) | 1) {
    Request request{{}, 0, width};
    for (uint32_t item = group * lanes; item < std::min(items, (group + 1) * lanes); ++item) {
      const uint32_t offset = offset_of(item, group) / width * width;
      const auto end = request.offsets.begin() + request.count;
      if (std::find(request.offsets.begin(), end, offset) == end) {
        request.offsets[request.count++] = offset;
      }
    }
    requests->push_back(request);
  }
}

std::vector<Request> SampleRequests(const TileArguments& args, uint32_t width, int dst_unit) {
  // Tiles start at different places within their chunks, so each request takes another tile's.
  int64_t src_step = 0;
  int64_t dst_step = 0;
  for (int k = 0; k < args.grid_rank; ++k) {
    const GridAxis& axis = args.grid[k];
    src_step |= (axis.size | axis.last) * axis.src_stride;
    dst_step |= (axis.size | axis.last) * axis.dst_stride;
  }
  const auto skew = [](int64_t step, uint32_t turn, int64_t offset = 0) -> uint32_t {
    return ((step & -step) % kChunkBytes * turn + offset) & (kChunkBytes - 1);
  };

  const uint32_t per_chunk = kChunkBytes / dst_unit;
  std::vector<Request> requests;
  for (uint32_t j = 0; j < per_chunk; j += (per_chunk / 3) | 1) {
    const auto gathered = [&](uint32_t item, uint32_t group) {
      const TileSide::Item found = args.store.Locate(item);
      const uint32_t first =
          found.into_run / dst_unit - skew(dst_step, group, found.global) / dst_unit;
      uint32_t offset[1];
      args.gather.Offsets(skew(src_step, group + j) + args.first_unit + found.shared, first + j,
                          offset);
      return std::min(offset[0], args.last_shared);
    };
    Sample(args.store.items, width, gathered, &requests);
  }
  const auto stored = [&](uint32_t item, uint32_t group) {
    const TileSide::Item found = args.load.Locate(item);
    return skew(src_step, group) + found.shared + found.into_run;
  };
  Sample(args.load.items, kChunkBytes, stored, &requests);
  return requests;
}

// Grows steeply, since two-way conflicts hide behind the wait for global memory and worse may not.
int Score(const Request& request, const Swizzle& swizzle) {
  std::array<uint8_t, kBanks> hits{};
  int ways = 0;
  for (uint32_t i = 0; i < request.count; ++i) {
    const uint32_t bank = (swizzle(request.offsets[i]) & -request.width) / kBankBytes % kBanks;
    ways = std::max<int>(ways, ++hits[bank]);
  }
  return ways <= 2 ? ways - 1 : kBadScore * (ways - 2);
}

}  // namespace

int ChooseSwizzle(int word, int dst_unit, int best, TileArguments* args) {
  const uint32_t width = std::max<uint32_t>(word, kBankBytes);
  const std::vector<Request> requests = SampleRequests(*args, width, dst_unit);
  const auto consider = [&](const Swizzle& swizzle) {
    int score = 0;
    for (size_t i = 0; i < requests.size() && score < best; ++i)
      score += Score(requests[i], swizzle);
    if (score >= best) return;
    best = score;
    args->swizzle = swizzle;
  };

  const uint32_t all = kBanks * kBankBytes - width;
  consider({0, 0});
  for (const uint32_t mask : {all, all & 0x70, all & 0x0C, all & 0x1C, all & 0x3C}) {
    for (uint32_t shift = 2; shift <= 12; ++shift) consider({shift, mask});
  }
  return best;
}

}  // namespace phi::inline v1::gpu
