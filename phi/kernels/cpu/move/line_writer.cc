#include "phi/kernels/cpu/move/line_writer.h"

#include <hwy/cache_control.h>

#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/move/line_writer.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<int8_t, kCacheLine>;
constexpr int64_t kVectorBytes = hn::MaxLanes(Tag());

HWY_INLINE hn::Vec<Tag> Load(const std::byte* from) {
  return hn::LoadU(Tag(), reinterpret_cast<const int8_t*>(from));
}

HWY_INLINE void Stream(hn::Vec<Tag> bytes, std::byte* to) {
  hn::Stream(bytes, Tag(), reinterpret_cast<int8_t*>(to));
}

HWY_INLINE void CopyLine(const std::byte* from, std::byte* to) {
  HWY_UNROLL(4)
  for (int64_t at = 0; at < kCacheLine; at += kVectorBytes) {
    hn::Store(Load(from + at), Tag(), reinterpret_cast<int8_t*>(to + at));
  }
}

// Streams the line that holds `edge`: from the line `before` up to there, and then from `after`.
HWY_INLINE void StreamJoined(const std::byte* before, const std::byte* after, std::byte* edge) {
  const Tag d;
  const int64_t past = PastLine(edge);
  HWY_UNROLL(4)
  for (int64_t at = 0; at < kCacheLine; at += kVectorBytes) {
    const auto is_before = hn::Lt(hn::Iota(d, at), hn::Set(d, static_cast<int8_t>(past)));
    Stream(hn::IfThenElse(is_before, Load(before + at), Load(after + at)), edge - past + at);
  }
}

// Ordinary stores among streaming ones are slow, so a head or tail goes alone only if it must.
void Vacate(LineWriter::Waiting tails, LineWriter::Waiting heads, int64_t slot) {
  const std::byte* head = heads.lines + slot * kCacheLine;
  if (std::byte* start = std::exchange(heads.edges[slot], nullptr)) {
    std::memcpy(start, head + PastLine(start), kCacheLine - PastLine(start));
  }
  std::byte* end = std::exchange(tails.edges[slot], nullptr);
  if (end == nullptr) return;
  const std::byte* tail = tails.lines + slot * kCacheLine;
  if (end == heads.edges[slot + 1]) {
    heads.edges[slot + 1] = nullptr;
    StreamJoined(tail, head + kCacheLine, end);
  } else {
    std::memcpy(end - PastLine(end), tail, PastLine(end));
  }
}

void VacateAll(LineWriter::Waiting tails, LineWriter::Waiting heads, int64_t slots) {
  for (int64_t slot = 0; slot < slots; ++slot) Vacate(tails, heads, slot);
  hwy::FlushStream();
}

void WriteRuns(const LineWriter::Job& job, Slice slice, LineWriter::Waiting tails,
               LineWriter::Waiting heads) {
  const std::byte* const src = job.src;
  std::byte* const dst = job.dst;
  const int64_t first_slot = job.first_slot;
  const std::byte* const src_ahead = job.src_ahead;
  const std::span<const int64_t> lines = slice.Of(*job.lines_ahead);
  auto line = lines.begin();
  const auto prefetch = [&]() HWY_ATTR {
    constexpr int kIntoLevel2 = 2;
    if (line != lines.end()) __builtin_prefetch(src_ahead + *line++, 0, kIntoLevel2);
  };

  for (const LineWriter::Run& run : slice.Of(*job.runs)) {
    const int64_t bytes = run.bytes;
    const std::byte* from = src + run.at.src;
    std::byte* to = dst + run.at.dst;
    const int64_t slot = first_slot + run.slot;
    std::byte* tail = tails.lines + slot * kCacheLine;
    const int64_t past = PastLine(to);
    int64_t done = past == 0 ? 0 : kCacheLine - past;
    if (past != 0 && from - job.readable_begin < past) {
      std::memcpy(to, from, done);
    } else if (past != 0 && tails.edges[slot] == to) {
      tails.edges[slot] = nullptr;
      prefetch();
      StreamJoined(tail, from - past, to);
    } else if (past != 0) {
      prefetch();
      Vacate(tails, heads, slot);
      heads.edges[slot] = to;
      CopyLine(from - past, heads.lines + slot * kCacheLine);
    }

    for (; done + kCacheLine <= bytes; done += kCacheLine) {
      prefetch();
      HWY_UNROLL(4)
      for (int64_t at = 0; at < kCacheLine; at += kVectorBytes) {
        Stream(Load(from + done + at), to + done + at);
      }
    }

    if (done == bytes) continue;
    if (job.readable_end - (from + done) < kCacheLine) {
      std::memcpy(to + done, from + done, bytes - done);
      continue;
    }
    if (tails.edges[slot] != nullptr) Vacate(tails, heads, slot);
    tails.edges[slot] = to + bytes;
    CopyLine(from + done, tail);
  }
  while (line != lines.end()) prefetch();
}

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {

HWY_EXPORT(WriteRuns);
HWY_EXPORT(VacateAll);

void LineWriter::Clear() const {
  std::fill_n(tails_.edges, slots_, nullptr);
  std::fill_n(heads_.edges, slots_ + 1, nullptr);
}

void LineWriter::Write(const Job& job, Slice slice) const {
  HWY_DYNAMIC_DISPATCH(WriteRuns)(job, slice, tails_, heads_);
}

void LineWriter::Fence() { hwy::FlushStream(); }

void LineWriter::Drain() const { HWY_DYNAMIC_DISPATCH(VacateAll)(tails_, heads_, slots_); }

}  // namespace phi::inline v1::cpu
#endif
