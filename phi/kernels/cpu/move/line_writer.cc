#include "phi/kernels/cpu/move/line_writer.h"

#include <hwy/cache_control.h>

#include <cstring>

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

HWY_INLINE int64_t PastLine(const std::byte* address) {
  return static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) % kCacheLine);
}

HWY_INLINE void CopyPartOfLine(const std::byte* from, std::byte* to, int64_t bytes) {
  for (int64_t at = 0; at < bytes; at += kVectorBytes) {
    hn::StoreN(Load(from + at), Tag(), reinterpret_cast<int8_t*>(to + at), bytes - at);
  }
}

HWY_INLINE void WriteTail(const std::byte* tail, std::byte* end) {
  if (end != nullptr) CopyPartOfLine(tail, end - PastLine(end), PastLine(end));
}

void WriteTails(const std::byte* tails, std::span<std::byte*> ends) {
  for (size_t slot = 0; slot < ends.size(); ++slot)
    WriteTail(tails + slot * kCacheLine, ends[slot]);
}

void WriteRuns(const LineWriter::Job& job, Slice slice, std::byte* all_tails,
               std::byte** all_ends) {
  const Tag d;
  const std::byte* const src = job.src;
  std::byte* const dst = job.dst;
  std::byte* const tails = all_tails + job.first_slot * kCacheLine;
  std::byte** const ends = all_ends + job.first_slot;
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
    std::byte* tail = tails + run.slot * kCacheLine;
    const int64_t past = PastLine(to);
    int64_t done = past == 0 ? 0 : kCacheLine - past;
    if (past != 0 && ends[run.slot] == to && from - job.readable_begin >= past) {
      ends[run.slot] = nullptr;
      prefetch();
      HWY_UNROLL(4)
      for (int64_t at = 0; at < kCacheLine; at += kVectorBytes) {
        const auto waiting = hn::Lt(hn::Iota(d, at), hn::Set(d, static_cast<int8_t>(past)));
        Stream(hn::IfThenElse(waiting, Load(tail + at), Load(from - past + at)), to - past + at);
      }
    } else if (past != 0) {
      CopyPartOfLine(from, to, done);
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
    WriteTail(tail, ends[run.slot]);
    ends[run.slot] = to + bytes;
    HWY_UNROLL(4)
    for (int64_t at = 0; at < kCacheLine; at += kVectorBytes) {
      hn::Store(Load(from + done + at), d, reinterpret_cast<int8_t*>(tail + at));
    }
  }
  while (line != lines.end()) prefetch();
}

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {

HWY_EXPORT(WriteRuns);
HWY_EXPORT(WriteTails);

void LineWriter::Clear() const { std::ranges::fill(ends_, nullptr); }

void LineWriter::Write(const Job& job, Slice slice) const {
  HWY_DYNAMIC_DISPATCH(WriteRuns)(job, slice, tails_, ends_.data());
}

void LineWriter::Fence() { hwy::FlushStream(); }

void LineWriter::Drain() const { HWY_DYNAMIC_DISPATCH(WriteTails)(tails_, ends_); }

}  // namespace phi::inline v1::cpu
#endif
