#include "phi/graph/exec/occupancy.h"

#include <algorithm>
#include <bit>
#include <span>

#include "phi/core/integer_math.h"

namespace phi::inline v1::graph {
namespace {

using Ranges = std::map<int64_t, int64_t>;

// After so many tries a buffer goes above all others, so that planning stays linear.
constexpr int kMostTries = 64;

int64_t EndOf(int64_t begin, int64_t bytes) { return CheckedAdd(begin, bytes, "the arena's size"); }

void Insert(int64_t begin, int64_t end, Ranges* ranges) {
  auto range = ranges->upper_bound(begin);
  if (range != ranges->begin() && std::prev(range)->second >= begin) {
    --range;
  } else {
    range = ranges->emplace_hint(range, begin, end);
  }
  for (auto next = std::next(range); next != ranges->end() && next->first <= end;) {
    end = std::max(end, next->second);
    next = ranges->erase(next);
  }
  range->second = std::max(range->second, end);
}

int64_t FindGap(std::span<const Ranges* const> taken, int64_t bytes) {
  int64_t place = 0;
  for (int tries = 0; tries < kMostTries; ++tries) {
    const int64_t tried = place;
    for (const Ranges* ranges : taken) {
      const auto above = ranges->lower_bound(EndOf(place, bytes));
      if (above != ranges->begin()) place = std::max(place, std::prev(above)->second);
    }
    if (place == tried) return place;
  }
  for (const Ranges* ranges : taken) {
    if (!ranges->empty()) place = std::max(place, ranges->rbegin()->second);
  }
  return place;
}

}  // namespace

Occupancy::Occupancy(int steps) : leaves_(std::bit_ceil<size_t>(steps)), segments_(2 * leaves_) {}

int64_t Occupancy::Take(int first, int last, int64_t bytes) {
  if (bytes == 0) return 0;
  // The fewest segments that make up those steps, and the segments above them.
  std::vector<Segment*> covered;
  std::vector<Segment*> ancestors;
  const auto visit = [&](const auto& self, size_t index, int64_t begin, int64_t end) {
    if (end <= first || last < begin) return;
    const bool is_covered = first <= begin && end - 1 <= last;
    (is_covered ? covered : ancestors).push_back(&segments_[index]);
    if (is_covered) return;
    self(self, 2 * index, begin, (begin + end) / 2);
    self(self, 2 * index + 1, (begin + end) / 2, end);
  };
  visit(visit, 1, 0, leaves_);

  std::vector<const Ranges*> taken;
  taken.reserve(ancestors.size() + covered.size());
  for (const Segment* segment : ancestors) taken.push_back(&segment->throughout);
  for (const Segment* segment : covered) taken.push_back(&segment->sometime);
  const int64_t place = FindGap(taken, bytes);
  const int64_t end = EndOf(place, bytes);
  for (Segment* segment : ancestors) Insert(place, end, &segment->sometime);
  for (Segment* segment : covered) {
    Insert(place, end, &segment->sometime);
    Insert(place, end, &segment->throughout);
  }
  return place;
}

}  // namespace phi::inline v1::graph
