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

void WriteRuns(std::span<const Offsets> runs, int64_t bytes, const std::byte* src, std::byte* dst,
               std::byte* tail, std::byte** end, Lookahead ahead) {
  constexpr int64_t kBytesPerStep = 4 * kCacheLine;
  const Tag d;
  ahead.SpreadOver(runs.size() * std::max<int64_t>(bytes / kBytesPerStep, 1));
  for (const Offsets run : runs) {
    const std::byte* from = src + run.src;
    std::byte* to = dst + run.dst;
    const int64_t past = PastLine(to);
    int64_t done = 0;
    ahead.Step();
    if (past != 0) {
      done = kCacheLine - past;
      if (*end == to) {
        *end = nullptr;
        HWY_UNROLL(4)
        for (int64_t at = 0; at < kCacheLine; at += kVectorBytes) {
          const auto waiting = hn::Lt(hn::Iota(d, at), hn::Set(d, static_cast<int8_t>(past)));
          Stream(hn::IfThenElse(waiting, Load(tail + at), Load(from - past + at)), to - past + at);
        }
      } else {
        CopyPartOfLine(from, to, done);
      }
    }
    for (int64_t next_step = kBytesPerStep; done + kCacheLine <= bytes; done += kCacheLine) {
      if (done >= next_step) {
        ahead.Step();
        next_step += kBytesPerStep;
      }
      HWY_UNROLL(4)
      for (int64_t at = done; at < done + kCacheLine; at += kVectorBytes) {
        Stream(Load(from + at), to + at);
      }
    }
    if (done != bytes) {
      WriteTail(tail, *end);
      *end = to + bytes;
      HWY_UNROLL(4)
      for (int64_t at = 0; at < kCacheLine; at += kVectorBytes) {
        hn::Store(Load(from + done + at), d, reinterpret_cast<int8_t*>(tail + at));
      }
    }
    tail += kCacheLine;
    ++end;
  }
}

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {

HWY_EXPORT(WriteRuns);
HWY_EXPORT(WriteTails);

void LineWriter::Clear() const { std::ranges::fill(ends_, nullptr); }

void LineWriter::Write(std::span<const Offsets> runs, int64_t bytes, const std::byte* src,
                       std::byte* dst, int64_t first_slot, Lookahead ahead) const {
  HWY_DYNAMIC_DISPATCH(WriteRuns)
  (runs, bytes, src, dst, tails_ + first_slot * kCacheLine, &ends_[first_slot], ahead);
}

void LineWriter::Fence() { hwy::FlushStream(); }

void LineWriter::Drain() const { HWY_DYNAMIC_DISPATCH(WriteTails)(tails_, ends_); }

}  // namespace phi::inline v1::cpu
#endif
