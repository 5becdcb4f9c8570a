// A vector is one to four 16-byte blocks, and a block holds R = 16 / width elements. Interleaving R
// vectors log2(R) times transposes the R x R square in each of their blocks:
//
//   a0 a1 a2 a3      a0 c0 a1 c1      a0 b0 c0 d0
//   b0 b1 b2 b3  ->  a2 c2 a3 c3  ->  a1 b1 c1 d1
//   c0 c1 c2 c3      b0 d0 b1 d1      a2 b2 c2 d2
//   d0 d1 d2 d3      b2 d2 b3 d3      a3 b3 c3 d3
//
// The three kernels differ in how blocks change places: as they are loaded (Gather), as they are
// stored (Scatter), or in registers (Square, which touches each cache line once). A few packed
// channels, which fill no block, have kernels of their own.

#include "phi/kernels/cpu/move/transpose_kernels.h"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/move/transpose_kernels.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <int kBytes>
using Bytes = hn::FixedTag<uint8_t, kBytes>;
template <int kBytes>
using Vector = hn::Vec<Bytes<kBytes>>;

// Scalable vectors cannot be kept in arrays, so those targets are not built.
constexpr int kVectorBytes = std::clamp<int>(HWY_MAX_BYTES, kBlockBytes, 64);

// One micro-tile's rows.
struct Rows {
  const uint8_t* Source(int row) const { return src + src_rows[row]; }
  uint8_t* Destination(int row) const { return dst + dst_rows[row]; }

  const uint8_t* src;
  const int64_t* src_rows;
  uint8_t* dst;
  const int64_t* dst_rows;
  size_t short_bytes;
  int first_stored;
};

template <int kWidth, int kBytes, int kRounds = kBlockBytes / kWidth>
HWY_INLINE void TransposeWithinBlocks(Vector<kBytes>* v) {
  if constexpr (kRounds > 1) {
    constexpr int kRows = kBlockBytes / kWidth;
    const Bytes<kBytes> d;
    const hn::Repartition<hwy::UnsignedFromSize<kWidth>, Bytes<kBytes>> lanes;
    Vector<kBytes> mixed[kRows];
    HWY_UNROLL(8)
    for (int i = 0; i < kRows / 2; ++i) {
      const auto first = hn::BitCast(lanes, v[i]);
      const auto second = hn::BitCast(lanes, v[i + kRows / 2]);
      mixed[2 * i] = hn::BitCast(d, hn::InterleaveLower(lanes, first, second));
      mixed[2 * i + 1] = hn::BitCast(d, hn::InterleaveUpper(lanes, first, second));
    }
    HWY_UNROLL(16)
    for (int i = 0; i < kRows; ++i) v[i] = mixed[i];
    TransposeWithinBlocks<kWidth, kBytes, kRounds / 2>(v);
  }
}

// Block j of vector i changes places with block i of vector j.
template <int kBytes>
HWY_INLINE void TransposeBlocks(Vector<kBytes>* v) {
  const Bytes<kBytes> d;
  if constexpr (kBytes == 32) {
    const auto lower = hn::ConcatLowerLower(d, v[1], v[0]);
    v[1] = hn::ConcatUpperUpper(d, v[1], v[0]);
    v[0] = lower;
  } else {
    const hn::Repartition<uint64_t, Bytes<kBytes>> words;
    const auto word = [&](int i) HWY_ATTR { return hn::BitCast(words, v[i]); };
    const auto even01 = hn::InterleaveEvenBlocks(words, word(0), word(1));
    const auto odd01 = hn::InterleaveOddBlocks(words, word(0), word(1));
    const auto even23 = hn::InterleaveEvenBlocks(words, word(2), word(3));
    const auto odd23 = hn::InterleaveOddBlocks(words, word(2), word(3));
    v[0] = hn::BitCast(d, hn::ConcatLowerLower(words, even23, even01));
    v[1] = hn::BitCast(d, hn::ConcatLowerLower(words, odd23, odd01));
    v[2] = hn::BitCast(d, hn::ConcatUpperUpper(words, even23, even01));
    v[3] = hn::BitCast(d, hn::ConcatUpperUpper(words, odd23, odd01));
  }
}

// A vector whose blocks come from the source rows `row`, `row + kRows`, ...
template <int kRows, int kBytes, bool kShort, int kBlock = kBytes / kBlockBytes - 1>
HWY_INLINE Vector<kBytes> LoadBlocks(const Rows& rows, int row) {
  const Bytes<kBlockBytes> d;
  const uint8_t* from = rows.Source(row + kBlock * kRows);
  const auto block = kShort ? hn::LoadN(d, from, rows.short_bytes) : hn::LoadU(d, from);
  if constexpr (kBlock == 0) {
    return hn::ResizeBitCast(Bytes<kBytes>(), block);
  } else {
    return hn::InsertBlock<kBlock>(LoadBlocks<kRows, kBytes, kShort, kBlock - 1>(rows, row), block);
  }
}

template <int kRows, int kBytes, bool kShort, int kBlock = 0>
HWY_INLINE void StoreBlocks(Vector<kBytes> v, const Rows& rows, int row) {
  if constexpr (kBlock < kBytes / kBlockBytes) {
    const Bytes<kBlockBytes> d;
    uint8_t* to = rows.Destination(row + kBlock * kRows);
    const auto block = hn::ExtractBlock<kBlock>(v);
    kShort ? hn::StoreN(block, d, to, rows.short_bytes) : hn::StoreU(block, d, to);
    StoreBlocks<kRows, kBytes, kShort, kBlock + 1>(v, rows, row);
  }
}

template <int kWidth, int kBytes, bool kShort>
HWY_INLINE void Gather(const Rows& rows) {
  constexpr int kRows = kBlockBytes / kWidth;
  Vector<kBytes> v[kRows];
  HWY_UNROLL(16)
  for (int i = 0; i < kRows; ++i) v[i] = LoadBlocks<kRows, kBytes, kShort>(rows, i);
  TransposeWithinBlocks<kWidth, kBytes>(v);
  HWY_UNROLL(16)
  for (int i = 0; i < kRows; ++i) {
    if (kShort && static_cast<size_t>(i) * kWidth == rows.short_bytes) break;
    hn::StoreU(v[i], Bytes<kBytes>(), rows.Destination(i));
  }
}

template <int kWidth, int kBytes, bool kShort>
HWY_INLINE void Scatter(const Rows& rows) {
  constexpr int kRows = kBlockBytes / kWidth;
  Vector<kBytes> v[kRows];
  HWY_UNROLL(16)
  for (int i = 0; i < kRows; ++i) v[i] = hn::LoadU(Bytes<kBytes>(), rows.Source(i));
  TransposeWithinBlocks<kWidth, kBytes>(v);
  HWY_UNROLL(16)
  for (int i = 0; i < kRows; ++i) StoreBlocks<kRows, kBytes, kShort>(v[i], rows, i);
}

// How Square reaches its rows, where their elements fill the lanes.
template <int kBytes>
struct WholeLanes {
  static HWY_INLINE Vector<kBytes> Load(const uint8_t* from) {
    return hn::LoadU(Bytes<kBytes>(), from);
  }
  static HWY_INLINE void Store(Vector<kBytes> v, uint8_t* to) {
    hn::StoreU(v, Bytes<kBytes>(), to);
  }
};

// The same for elements of kWidth bytes in wider lanes, such as RGB pixels in words.
template <int kBytes, int kWidth>
struct PaddedLanes {
  static constexpr int kLane = std::bit_ceil<unsigned>(kWidth);
  static constexpr int kRowBytes = kBytes / kLane * kWidth;

  // Byte i of a result is byte kTable[i] of its argument.
  template <int kFrom, int kTo>
  static constexpr std::array<uint8_t, kBytes> kTable = [] {
    std::array<uint8_t, kBytes> table{};
    for (int i = 0; i < kBytes; ++i) table[i] = (i / kTo * kFrom + i % kTo) % kBytes;
    return table;
  }();

  template <int kFrom, int kTo>
  static HWY_INLINE Vector<kBytes> Respace(Vector<kBytes> v) {
    return hn::TableLookupLanes(v, hn::SetTableIndices(Bytes<kBytes>(), kTable<kFrom, kTo>.data()));
  }

  static HWY_INLINE Vector<kBytes> Load(const uint8_t* from) {
    return Respace<kWidth, kLane>(hn::LoadN(Bytes<kBytes>(), from, kRowBytes));
  }
  static HWY_INLINE void Store(Vector<kBytes> v, uint8_t* to) {
    hn::StoreN(Respace<kLane, kWidth>(v), Bytes<kBytes>(), to, kRowBytes);
  }
};

template <int kWidth, int kBytes, class Lanes = WholeLanes<kBytes>>
HWY_INLINE void Square(const Rows& rows) {
  constexpr int kRows = kBlockBytes / kWidth;
  constexpr int kBlocks = kBytes / kBlockBytes;
  Vector<kBytes> columns[kBlocks][kRows];
  HWY_UNROLL(16)
  for (int i = 0; i < kRows; ++i) {
    Vector<kBytes> v[kBlocks];
    HWY_UNROLL(4)
    for (int block = 0; block < kBlocks; ++block) {
      v[block] = Lanes::Load(rows.Source(block * kRows + i));
    }
    TransposeBlocks<kBytes>(v);
    HWY_UNROLL(4)
    for (int block = 0; block < kBlocks; ++block) columns[block][i] = v[block];
  }
  HWY_UNROLL(4)
  for (int block = 0; block < kBlocks; ++block) {
    TransposeWithinBlocks<kWidth, kBytes>(columns[block]);
    HWY_UNROLL(16)
    for (int i = 0; i < kRows; ++i) {
      const int row = block * kRows + i;
      if (row >= rows.first_stored) Lanes::Store(columns[block][i], rows.Destination(row));
    }
  }
}

// Two to four packed channels become planes.
template <int kWidth, int kBytes, int kChannels>
HWY_INLINE void Unpack(const Rows& rows) {
  using Lane = hwy::UnsignedFromSize<kWidth>;
  const hn::Repartition<Lane, Bytes<kBytes>> d;
  const auto* from = reinterpret_cast<const Lane*>(rows.Source(0));
  hn::Vec<decltype(d)> v[kChannels];
  if constexpr (kChannels == 2) hn::LoadInterleaved2(d, from, v[0], v[1]);
  if constexpr (kChannels == 3) hn::LoadInterleaved3(d, from, v[0], v[1], v[2]);
  if constexpr (kChannels == 4) hn::LoadInterleaved4(d, from, v[0], v[1], v[2], v[3]);
  HWY_UNROLL(4)
  for (int i = 0; i < kChannels; ++i) {
    hn::StoreU(hn::BitCast(Bytes<kBytes>(), v[i]), Bytes<kBytes>(), rows.Destination(i));
  }
}

template <int kWidth, int kBytes, int kChannels>
HWY_INLINE void Pack(const Rows& rows) {
  using Lane = hwy::UnsignedFromSize<kWidth>;
  const hn::Repartition<Lane, Bytes<kBytes>> d;
  auto* to = reinterpret_cast<Lane*>(rows.Destination(0));
  hn::Vec<decltype(d)> v[kChannels];
  HWY_UNROLL(4)
  for (int i = 0; i < kChannels; ++i)
    v[i] = hn::BitCast(d, hn::LoadU(Bytes<kBytes>(), rows.Source(i)));
  if constexpr (kChannels == 2) hn::StoreInterleaved2(v[0], v[1], d, to);
  if constexpr (kChannels == 3) hn::StoreInterleaved3(v[0], v[1], v[2], d, to);
  if constexpr (kChannels == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, to);
}

// Riffling n elements, as a deck of cards, takes the one at i to 2i mod (n - 1). So k riffles
// transpose any matrix of 2^k rows, and as many undone transpose one of 2^k columns.
template <int kVectors, int kFactor, bool kUndo, class D>
HWY_INLINE void Riffle(D d, hn::Vec<D>* v) {
  if constexpr (kFactor > 1) {
    constexpr int kHalf = kVectors / 2;
    hn::Vec<D> mixed[kVectors];
    HWY_UNROLL(16)
    for (int i = 0; i < kHalf; ++i) {
      if constexpr (kUndo) {
        mixed[i] = hn::ConcatEven(d, v[2 * i + 1], v[2 * i]);
        mixed[i + kHalf] = hn::ConcatOdd(d, v[2 * i + 1], v[2 * i]);
      } else {
        mixed[2 * i] = hn::InterleaveWholeLower(d, v[i], v[i + kHalf]);
        mixed[2 * i + 1] = hn::InterleaveWholeUpper(d, v[i], v[i + kHalf]);
      }
    }
    HWY_UNROLL(32)
    for (int i = 0; i < kVectors; ++i) v[i] = mixed[i];
    Riffle<kVectors, kFactor / 2, kUndo>(d, v);
  }
}

// A deck is cut between two vectors, so an odd number of channels takes two vectors of each.
template <int kChannels>
constexpr int kVectorsPerChannel = 1 + kChannels % 2;

// Five or more packed channels become planes, or the reverse.
template <int kWidth, int kBytes, int kChannels, bool kPacks>
HWY_INLINE void RiffleChannels(const Rows& rows) {
  constexpr int kEach = kVectorsPerChannel<kChannels>;
  constexpr int kVectors = kChannels * kEach;
  const Bytes<kBytes> bytes;
  const hn::Repartition<hwy::UnsignedFromSize<kWidth>, Bytes<kBytes>> d;
  hn::Vec<decltype(d)> v[kVectors];
  HWY_UNROLL(32)
  for (int i = 0; i < kVectors; ++i) {
    const int row = kPacks ? i / kEach : 0;
    v[i] = hn::BitCast(d, hn::LoadU(bytes, rows.Source(row) + (i - row * kEach) * kBytes));
  }
  if constexpr (std::has_single_bit<unsigned>(kChannels)) {
    Riffle<kVectors, kChannels, !kPacks>(d, v);
  } else {
    Riffle<kVectors, kEach * kBytes / kWidth, kPacks>(d, v);
  }
  HWY_UNROLL(32)
  for (int i = 0; i < kVectors; ++i) {
    const int row = kPacks ? 0 : i / kEach;
    hn::StoreU(hn::BitCast(bytes, v[i]), bytes, rows.Destination(row) + (i - row * kEach) * kBytes);
  }
}

template <void (*kMicroKernel)(const Rows&)>
void RunSteps(const TransposeLoop& loop, const std::byte* src, std::byte* dst, Slice slice) {
  const int64_t* src_rows = loop.src_rows.data();
  const int64_t* dst_rows = loop.dst_rows.data();
  const size_t short_bytes = loop.short_row_bytes;
  const int last_dst_row = loop.last_dst_row;
  const int repeated_rows = loop.repeated_rows;
  for (const TransposeLoop::Step& step : slice.Of(loop.steps)) {
    kMicroKernel({reinterpret_cast<const uint8_t*>(src + step.at.src), src_rows + step.src_row,
                  reinterpret_cast<uint8_t*>(dst + step.at.dst), dst_rows + step.dst_row,
                  short_bytes, step.dst_row == last_dst_row ? repeated_rows : 0});
  }
}

template <int kWidth, int kBytes, int... kChannels>
void ListPackedKernels(std::vector<TransposeKernelInfo>* kernels) {
  using enum TransposeKernelInfo::Fit;
  kernels->insert(
      kernels->end(),
      {{kChannels * kWidth, kBytes, kPacked, kLong, RunSteps<Unpack<kWidth, kBytes, kChannels>>}...,
       {kBytes, kChannels * kWidth, kLong, kPacked, RunSteps<Pack<kWidth, kBytes, kChannels>>}...});
}

template <int kWidth, int kBytes, int... kChannels>
void ListRiffleKernels(std::vector<TransposeKernelInfo>* kernels) {
  using enum TransposeKernelInfo::Fit;
  kernels->insert(kernels->end(),
                  {{kChannels * kWidth, kVectorsPerChannel<kChannels> * kBytes, kPacked, kLong,
                    RunSteps<RiffleChannels<kWidth, kBytes, kChannels, false>>}...,
                   {kVectorsPerChannel<kChannels> * kBytes, kChannels * kWidth, kLong, kPacked,
                    RunSteps<RiffleChannels<kWidth, kBytes, kChannels, true>>}...});
}

template <int kWidth, int kBytes = kVectorBytes>
void ListKernels(std::vector<TransposeKernelInfo>* kernels) {
  using enum TransposeKernelInfo::Fit;
  if constexpr (kBytes > kBlockBytes) {
    kernels->push_back({kBytes, kBytes, kLong, kLong, RunSteps<Square<kWidth, kBytes>>});
    kernels->push_back(
        {kBytes, kBlockBytes, kLong, kLong, RunSteps<Scatter<kWidth, kBytes, false>>});
  }
  if constexpr (kBytes > kWidth) {
    kernels->push_back(
        {kBlockBytes, kBytes, kLong, kLong, RunSteps<Gather<kWidth, kBytes, false>>});
  }
  if constexpr (kWidth <= 4 && kBytes == kVectorBytes) {
    kernels->push_back(
        {kBlockBytes, kBytes, kShort, kLong, RunSteps<Gather<kWidth, kBytes, true>>});
    kernels->push_back(
        {kBytes, kBlockBytes, kLong, kShort, RunSteps<Scatter<kWidth, kBytes, true>>});
  }
  if constexpr (kWidth <= 8 && kBytes >= std::min(kVectorBytes, 32)) {
    ListPackedKernels<kWidth, kBytes, 2, 3, 4>(kernels);
  }
  if constexpr (kWidth <= 8 && kBytes == kVectorBytes && kBytes > kBlockBytes) {
    ListRiffleKernels<kWidth, kBytes, 5, 6, 7>(kernels);
    if constexpr (kWidth <= 4) ListRiffleKernels<kWidth, kBytes, 8, 9, 10, 12>(kernels);
  }
  if constexpr (kBytes > kBlockBytes) ListKernels<kWidth, kBytes / 2>(kernels);
}

// Padding takes masked accesses, and look-ups that carry a byte across blocks: AVX-512 VBMI.
template <int kWidth>
void ListPaddedKernels([[maybe_unused]] std::vector<TransposeKernelInfo>* kernels) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  using enum TransposeKernelInfo::Fit;
  using Lanes = PaddedLanes<kVectorBytes, kWidth>;
  kernels->push_back({Lanes::kRowBytes, Lanes::kRowBytes, kLong, kLong,
                      RunSteps<Square<Lanes::kLane, kVectorBytes, Lanes>>});
#endif
}

template <int kWidth = 1>
std::span<const TransposeKernelInfo> KernelsFrom(int64_t width) {
  if constexpr (kWidth > kBlockBytes) {
    return {};
  } else {
    if (width != kWidth) return KernelsFrom<kWidth + 1>(width);
    static const auto* const kernels = [] {
      auto* list = new std::vector<TransposeKernelInfo>;
      if constexpr (std::has_single_bit<unsigned>(kWidth)) {
        ListKernels<kWidth>(list);
      } else {
        ListPaddedKernels<kWidth>(list);
      }
      return list;
    }();
    return *kernels;
  }
}

std::span<const TransposeKernelInfo> Kernels(int64_t width) { return KernelsFrom(width); }

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {

HWY_EXPORT(Kernels);

std::span<const TransposeKernelInfo> TransposeKernelsFor(int64_t width) {
  return HWY_DYNAMIC_DISPATCH(Kernels)(width);
}

}  // namespace phi::inline v1::cpu
#endif
