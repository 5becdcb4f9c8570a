#include "phi/kernels/cpu/inplace/cycles.h"

#include <algorithm>
#include <cstring>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"

namespace phi::inline v1::cpu {
namespace {

// Wider elements go round in slices, so that what is held aside stays in the cache.
constexpr int64_t kMaxSliceBytes = 16 << 10;
constexpr int64_t kPrefetchedBytes = 8 * kCacheLine;

// An element that moves. It takes the value of the next link, or if last of its cycle's first.
struct Link {
  uint32_t element : 31;
  uint32_t is_last : 1;
};

int64_t SliceBytes(int64_t width) {
  return RoundUp(CeilDiv(width, CeilDiv(width, kMaxSliceBytes)), kCacheLine);
}

// Lists the cycles one after another, and returns the number of links. `seen` has a bit for each.
int64_t ListCycles(const Move& normal, Link* links, uint8_t* seen) {
  struct Digit {
    uint32_t extent;
    uint32_t src_step;
  };
  AxisVector<Digit> digits;
  for (int index = normal.axes.size() - 1; index >= 0; --index) {
    const MoveAxis& axis = normal.axes[index];
    digits.push_back({static_cast<uint32_t>(axis.extent),
                      static_cast<uint32_t>(axis.src_stride / normal.width)});
  }
  const auto source_of = [&](uint32_t element) {
    uint32_t source = 0;
    for (const Digit& digit : digits) {
      source += element % digit.extent * digit.src_step;
      element /= digit.extent;
    }
    return source;
  };

  const int64_t elements = normal.elements();
  std::memset(seen, 0, CeilDiv(elements, 8));
  int64_t count = 0;
  for (uint32_t first = 0; first < elements; ++first) {
    if ((seen[first / 8] >> first % 8 & 1) != 0 || source_of(first) == first) continue;
    uint32_t element = first;
    do {
      seen[element / 8] |= 1 << element % 8;
      const uint32_t source = source_of(element);
      links[count++] = {element, source == first};
      element = source;
    } while (element != first);
  }
  return count;
}

// The copies to make: every link for the first slice, then every link for the second, and so on.
// A worker's share of them may begin and end within a cycle.
struct Walk {
  int64_t size() const { return count * CeilDiv(width, slice_bytes); }
  bool EndsCycle(int64_t step) const { return links[step % count].is_last; }
  int64_t BytesAt(int64_t step) const {
    return std::min(slice_bytes, width - step / count * slice_bytes);
  }
  std::byte* At(int64_t step) const {
    return data + links[step % count].element * width + step / count * slice_bytes;
  }

  // Keeps the two values that a share needs of others: that of its first cycle's first link, and
  // that of the link after its last.
  void Hold(int64_t begin, int64_t end, std::byte* held) const {
    int64_t first = begin;
    while (first > 0 && !EndsCycle(first - 1)) --first;
    std::memcpy(held, At(first), BytesAt(first));
    if (!EndsCycle(end - 1)) std::memcpy(held + slice_bytes, At(end), BytesAt(end));
  }

  void Copy(int64_t begin, int64_t end, std::byte* held) const {
    for (int64_t step = begin; step < end; ++step) {
      if (step + 2 < end) {
        const std::byte* ahead = At(step + 2);
        for (int64_t at = 0; at < kPrefetchedBytes; at += kCacheLine)
          __builtin_prefetch(ahead + at);
      }
      if (EndsCycle(step)) {
        std::memcpy(At(step), held, BytesAt(step));
        if (step + 1 < end) std::memcpy(held, At(step + 1), BytesAt(step + 1));
      } else {
        std::memcpy(At(step), step + 1 < end ? At(step + 1) : held + slice_bytes, BytesAt(step));
      }
    }
  }

  std::byte* data;
  const Link* links;
  int64_t count;
  int64_t width;
  int64_t slice_bytes;
};

}  // namespace

int64_t CycleScratchBytes(const Move& normal, int workers) {
  const int64_t elements = normal.elements();
  return 2 * SliceBytes(normal.width) * workers + elements * int64_t{sizeof(Link)} +
         CeilDiv(elements, 8);
}

void FollowCycles(const CPUContext& dev_ctx, const Move& normal, int workers, std::byte* data,
                  std::byte* scratch) {
  const int64_t slice_bytes = SliceBytes(normal.width);
  auto* links = reinterpret_cast<Link*>(scratch + 2 * slice_bytes * workers);
  auto* seen = reinterpret_cast<uint8_t*>(links + normal.elements());
  const Walk walk{data, links, ListCycles(normal, links, seen), normal.width, slice_bytes};

  const int64_t shares = std::min<int64_t>(workers, walk.size());
  for (const auto phase : {&Walk::Hold, &Walk::Copy}) {
    dev_ctx.ParallelFor(shares, [&](int64_t share, int) {
      (walk.*phase)(walk.size() * share / shares, walk.size() * (share + 1) / shares,
                    scratch + 2 * slice_bytes * share);
    });
  }
}

}  // namespace phi::inline v1::cpu
