// Copies one element at a time. It runs any move, and is the fastest where elements are wide.

#include <bit>
#include <cstring>

#include "phi/kernels/cpu/move/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/move/row_tile.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

#ifndef PHI_ROW_TILE_TYPES
#define PHI_ROW_TILE_TYPES
namespace phi::inline v1::cpu {

struct RowLoop {
  std::vector<Offsets> steps;
  MoveAxis inner;
  int64_t width;
};

using RowFunction = void (*)(const RowLoop&, const std::byte*, std::byte*, Slice);

}  // namespace phi::inline v1::cpu
#endif

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <size_t kBytes>
HWY_INLINE void CopyPiece(const std::byte* src, std::byte* dst) {
  const hn::CappedTag<uint8_t, kBytes> d;
  if constexpr (kBytes <= 8) {
    std::memcpy(dst, src, kBytes);
  } else {
    HWY_UNROLL(4)
    for (size_t at = 0; at < kBytes; at += hn::MaxLanes(d)) {
      hn::StoreU(hn::LoadU(d, reinterpret_cast<const uint8_t*>(src + at)), d,
                 reinterpret_cast<uint8_t*>(dst + at));
    }
  }
}

// An element is one piece, two that overlap, or many of which the last overlaps.
enum class Pieces { kOne, kTwo, kMany };

template <size_t kPiece, Pieces kPieces>
void CopyRows(const RowLoop& loop, const std::byte* src, std::byte* dst, Slice slice) {
  const MoveAxis inner = loop.inner;
  const int64_t last = loop.width - kPiece;
  for (const Offsets step : slice.Of(loop.steps)) {
    HWY_UNROLL(2)
    for (int64_t i = 0; i < inner.extent; ++i) {
      const std::byte* from = src + step.src + i * inner.src_stride;
      std::byte* to = dst + step.dst + i * inner.dst_stride;
      CopyPiece<kPiece>(from, to);
      if constexpr (kPieces == Pieces::kMany) {
        // Stores that straddle two lines cost double, so the middle ones are aligned.
        int64_t at = kPiece - reinterpret_cast<uintptr_t>(to) % kPiece;
        for (; at < last; at += kPiece) CopyPiece<kPiece>(from + at, to + at);
      }
      if constexpr (kPieces != Pieces::kOne) CopyPiece<kPiece>(from + last, to + last);
    }
  }
}

// An element narrower than the piece is copied with what follows it, which the next one replaces.
// That takes a dense run in the destination, and a source that goes forwards.
template <size_t kPiece>
void CopyWithSpill(const RowLoop& loop, const std::byte* src, std::byte* dst, Slice slice) {
  const MoveAxis inner = loop.inner;
  const int64_t last = loop.width - kPiece / 2;
  for (const Offsets step : slice.Of(loop.steps)) {
    const std::byte* from = src + step.src;
    std::byte* to = dst + step.dst;
    HWY_UNROLL(4)
    for (int64_t i = 1; i < inner.extent; ++i, from += inner.src_stride, to += inner.dst_stride) {
      CopyPiece<kPiece>(from, to);
    }
    CopyPiece<kPiece / 2>(from, to);
    CopyPiece<kPiece / 2>(from + last, to + last);
  }
}

template <size_t kPiece = 64>
RowFunction SpillingFunctionFrom(size_t width) {
  if constexpr (kPiece > 4) {
    if (width < kPiece / 2) return SpillingFunctionFrom<kPiece / 2>(width);
  }
  return CopyWithSpill<kPiece>;
}

template <size_t kPiece = 64>
RowFunction RowFunctionFrom(size_t width) {
  if (width == kPiece) return CopyRows<kPiece, Pieces::kOne>;
  if constexpr (kPiece > 1) {
    return width > kPiece ? CopyRows<kPiece, Pieces::kTwo> : RowFunctionFrom<kPiece / 2>(width);
  }
  return nullptr;
}

constexpr size_t kLongRow = 2048;

// The C library's copy knows this processor's quickest way with long rows.
void CopyLongRows(const RowLoop& loop, const std::byte* src, std::byte* dst, Slice slice) {
  for (const Offsets step : slice.Of(loop.steps)) {
    for (int64_t i = 0; i < loop.inner.extent; ++i) {
      std::memcpy(dst + step.dst + i * loop.inner.dst_stride,
                  src + step.src + i * loop.inner.src_stride, loop.width);
    }
  }
}

RowFunction RowFunctionFor(size_t width, bool spills) {
  if (spills) return SpillingFunctionFrom(width);
  if (width >= kLongRow) return CopyLongRows;
  return width > 128 ? CopyRows<64, Pieces::kMany> : RowFunctionFrom(width);
}

int64_t Target() { return HWY_TARGET; }

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "phi/backends/cpu/cpu_info.h"

namespace phi::inline v1::cpu {
namespace {

HWY_EXPORT(RowFunctionFor);
HWY_EXPORT(Target);

class RowTile final : public Tile {
 public:
  RowTile(RowLoop loop, bool spills)
      : loop_(std::move(loop)),
        function_(HWY_DYNAMIC_DISPATCH(RowFunctionFor)(loop_.width, spills)) {}

  void Run(const std::byte* src, std::byte* dst, Slice slice) const override {
    function_(loop_, src, dst, slice);
  }
  std::string Describe() const override { return Format("copies of %d bytes", loop_.width); }

 private:
  RowLoop loop_;
  RowFunction function_;
};

}  // namespace

void OfferRowTile(const Move& move, TileChoice* best) {
  AxisVector<MoveAxis> outer = move.axes;
  MoveAxis inner{1, 0, 0};
  if (!outer.empty()) {
    // The destination's order, unless narrow elements would make that loop too short to pay.
    const bool too_short = outer.back().extent < 8 && move.width < 32;
    MoveAxis* axis =
        too_short ? std::ranges::max_element(outer, {}, &MoveAxis::extent) : &outer.back();
    inner = *axis;
    outer.erase(axis);
  }
  const bool is_one_piece = std::has_single_bit(static_cast<uint64_t>(move.width));
  const bool spills = !is_one_piece && move.width < kCacheLine && inner.dst_stride == move.width &&
                      inner.src_stride >= move.width;
  const double per_element = (is_one_piece || spills ? 1.0 : 1.5) + move.width / 64.0;
  const double cycles = move.elements() * (per_element + 3.0 / inner.extent);
  if (cycles >= best->cycles) return;
  RowLoop loop{ListOffsets(outer, {move.src_offset, move.dst_offset}), inner, move.width};
  *best = {std::make_unique<RowTile>(std::move(loop), spills), cycles, kRowLoop};
}

int64_t CurrentTarget() {
  ApplyIsaCap();
  return HWY_DYNAMIC_DISPATCH(Target)();
}

}  // namespace phi::inline v1::cpu
#endif
