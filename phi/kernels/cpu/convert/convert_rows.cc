#include "phi/kernels/cpu/convert/convert_rows.h"

#include <cstring>
#include <span>

#include "phi/backends/cpu/cpu_info.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/convert/convert_rows.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "phi/kernels/cpu/convert/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::convert::HWY_NAMESPACE {
namespace {

// Rows of less than a vector go through `convert` one at a time, in buffers that hold one.
HWY_NOINLINE void ConvertShortRows(const RowJob& job, ConvertRowsFunction convert, int src_width,
                                   int dst_width) {
  std::byte src[kMaxLanes * sizeof(double)] = {};
  std::byte dst[kMaxLanes * sizeof(double)];
  const int64_t origin = 0;
  RowJob one{{src, &origin}, {dst, &origin}, 1, kMaxLanes, job.coefficients};
  for (int64_t row = 0; row < job.rows; ++row) {
    if (job.coefficients.offsets != nullptr)
      one.coefficients.offsets = job.coefficients.offsets + row;
    std::memcpy(src, job.src.base + job.src.offsets[row], job.length * src_width);
    convert(one);
    std::memcpy(job.dst.base + job.dst.offsets[row], dst, job.length * dst_width);
  }
}

// A row is read through Seek(i), and then Next(i) for the vectors from element i on, in order.
template <class D>
struct PlainRow {
  HWY_INLINE void Seek(int64_t /*i*/) {}
  HWY_INLINE hn::Vec<D> Next(int64_t i) { return hn::LoadU(D(), src + i); }

  const hn::TFromD<D>* src;
};

// Gives the bits of Dst, in lanes of `Bits`.
template <typename Src, typename Dst, typename Work, bool kPeriodic>
class ScaledRow {
 public:
  using D = hn::CappedTag<Work, kMaxLanes>;
  using Bits = hn::Rebind<hwy::MakeUnsigned<Dst>, D>;

  HWY_INLINE explicit ScaledRow(const Coefficients& all)
      : period_(kPeriodic ? all.period : 1),
        first_phase_(all.phase),
        step_(hn::MaxLanes(D()) % period_) {}

  HWY_INLINE void Start(const RowJob& job, int64_t row) {
    const Coefficients& all = job.coefficients;
    const int64_t entry = all.offsets != nullptr ? all.offsets[row] : 0;
    src_ = reinterpret_cast<const Src*>(job.src.base + job.src.offsets[row]);
    alpha_ = static_cast<const Work*>(all.alpha) + entry;
    shift_ = static_cast<const Work*>(all.shift) + entry;
    row_alpha_ = *alpha_;
    row_shift_ = *shift_;
  }

  HWY_INLINE void Seek(int64_t i) {
    phase_ = i == 0 ? first_phase_ : (first_phase_ + static_cast<uint32_t>(i)) % period_;
  }

  HWY_INLINE hn::Vec<Bits> Next(int64_t i) {
    const D d;
    const auto sum = hn::MulAdd(LoadWidened(d, src_ + i),
                                kPeriodic ? hn::LoadU(d, alpha_ + phase_) : hn::Set(d, row_alpha_),
                                kPeriodic ? hn::LoadU(d, shift_ + phase_) : hn::Set(d, row_shift_));
    phase_ += step_;
    phase_ -= phase_ >= period_ ? period_ : 0;
    return hn::BitCast(Bits(), Narrow<Dst>(d, sum));
  }

 private:
  uint32_t period_;
  uint32_t first_phase_;
  uint32_t step_;
  uint32_t phase_ = 0;
  const Src* src_ = nullptr;
  const Work* alpha_ = nullptr;
  const Work* shift_ = nullptr;
  Work row_alpha_ = 0;
  Work row_shift_ = 0;
};

// One vector at the start, aligned vectors, and one that ends with the row. They may overlap, so
// nothing is masked.
template <class D, typename Row>
HWY_INLINE void StoreRow(D d, Row& row, hn::TFromD<D>* dst, int64_t length, Lookahead& ahead) {
  constexpr int64_t kLanes = hn::MaxLanes(d);
  const uintptr_t gap = -reinterpret_cast<uintptr_t>(dst) / sizeof(*dst) % kLanes;
  int64_t i = length >= 8 * kLanes ? gap : 0;
  row.Seek(0);
  if (i != 0) {
    hn::StoreU(row.Next(0), d, dst);
    row.Seek(i);
  }
  for (; i <= length - kLanes; i += kLanes) {
    ahead.Step();
    hn::StoreU(row.Next(i), d, dst + i);
  }
  if (i == length) return;
  row.Seek(length - kLanes);
  hn::StoreU(row.Next(length - kLanes), d, dst + length - kLanes);
}

// Whole lines stream. The partial ones at the ends take ordinary stores, which must not touch a
// line that streams: that would fetch it, and stall every store behind them.
template <class D, typename Row>
HWY_INLINE void StreamRow(D d, Row& row, hn::TFromD<D>* dst, int64_t length, Lookahead& ahead) {
  using T = hn::TFromD<D>;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  constexpr int64_t kLine = kCacheLine / sizeof(T);
  const auto copy_edge = [&](int64_t begin, int64_t end) HWY_ATTR {
    T edge[kLanes + kLine + kLanes];
    for (int64_t i = begin; i < end; i += kLanes) {
      const int64_t first = std::min(i, length - kLanes);
      row.Seek(first);
      hn::StoreU(row.Next(first), d, edge + kLanes + (first - begin));
    }
    std::memcpy(dst + begin, edge + kLanes, (end - begin) * sizeof(T));
  };
  const int64_t head = -reinterpret_cast<uintptr_t>(dst) % kCacheLine / sizeof(T);
  const int64_t tail = length - (length - head) % kLine;
  row.Seek(head);
  for (int64_t i = head; i < tail; i += kLanes) {
    ahead.Step();
    hn::Stream(row.Next(i), d, dst + i);
  }
  for (int side = 0; side < 2; ++side) {
    const int64_t begin = side == 0 ? 0 : tail;
    const int64_t end = side == 0 ? head : length;
    if (begin < end) copy_edge(begin, end);
  }
}

template <typename Src, typename Dst, typename Work, bool kPeriodic>
HWY_INLINE void ConvertLongRows(const RowJob& shared_job) {
  using Row = ScaledRow<Src, Dst, Work, kPeriodic>;
  const typename Row::Bits d;
  RowJob job = shared_job;  // Stores through bytes could otherwise change it.
  // Highway's Stream writes at least 16 bytes.
  const bool streams = job.streams && hn::MaxLanes(d) * sizeof(Dst) >= 16 &&
                       job.length * sizeof(Dst) >= kShortestStreamedRow &&
                       reinterpret_cast<uintptr_t>(job.dst.base) % sizeof(Dst) == 0;
  Row row(job.coefficients);
  for (int64_t index = 0; index < job.rows; ++index) {
    auto* dst = reinterpret_cast<hwy::MakeUnsigned<Dst>*>(job.dst.base + job.dst.offsets[index]);
    row.Start(job, index);
    streams ? StreamRow(d, row, dst, job.length, job.ahead)
            : StoreRow(d, row, dst, job.length, job.ahead);
  }
  job.ahead.Finish();
}

void CopyRows(const RowJob& job) {
  using D = hn::CappedTag<uint8_t, kCacheLine>;
  Lookahead ahead = job.ahead;
  for (int64_t index = 0; index < job.rows; ++index) {
    PlainRow<D> row{reinterpret_cast<const uint8_t*>(job.src.base + job.src.offsets[index])};
    StreamRow(D(), row, reinterpret_cast<uint8_t*>(job.dst.base + job.dst.offsets[index]),
              job.length, ahead);
  }
  ahead.Finish();
}

template <typename Src, typename Dst, typename Work>
void ConvertRows(const RowJob& job) {
  if (job.length < kMaxLanes) {
    ConvertShortRows(job, ConvertRows<Src, Dst, Work>, sizeof(Src), sizeof(Dst));
  } else if (job.coefficients.period == 0) {
    ConvertLongRows<Src, Dst, Work, false>(job);
  } else {
    ConvertLongRows<Src, Dst, Work, true>(job);
  }
}

template <typename T>
using Lane =
    std::conditional_t<std::is_same_v<T, float16>, hwy::float16_t,
                       std::conditional_t<std::is_same_v<T, bfloat16>, hwy::bfloat16_t, T>>;

struct Loop {
  DataType src;
  DataType dst;
  DataType work;
  ConvertRowsFunction function;
};

template <typename Src, typename Dst, typename Work>
constexpr Loop kLoop{kDataTypeOf<Src>, kDataTypeOf<Dst>, kDataTypeOf<Work>,
                     ConvertRows<Lane<Src>, Lane<Dst>, Work>};

template <typename Work, typename... Stored>
constexpr Loop kLoopsThrough[] = {kLoop<Work, Work, Work>, kLoop<Stored, Work, Work>...,
                                  kLoop<Work, Stored, Work>...};

// Images to half precision, and quantised sums, are common enough to skip the stop on the way.
constexpr Loop kDirectLoops[] = {kLoop<uint8_t, float16, float>, kLoop<uint8_t, bfloat16, float>,
                                 kLoop<int32_t, float, double>};

ConvertRowsFunction Find(DataType src, DataType dst, DataType work) {
  const std::span<const Loop> tables[] = {
      kLoopsThrough<float, uint8_t, int8_t, float16, bfloat16>,
      kLoopsThrough<double, uint8_t, int8_t, int32_t, float16, bfloat16, float>, kDirectLoops};
  for (const std::span<const Loop> table : tables) {
    for (const Loop& loop : table) {
      if (loop.src == src && loop.dst == dst && loop.work == work) return loop.function;
    }
  }
  return nullptr;
}

template <typename Work>
void AddLanes(Work* sum, const Work* term, int64_t count) {
  const hn::CappedTag<Work, kMaxLanes> d;
  for (int64_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::StoreU(hn::Add(hn::LoadU(d, sum + i), hn::LoadU(d, term + i)), d, sum + i);
  }
}

void Add(DataType work, void* sum, const void* term, int64_t count) {
  if (work == DataType::FLOAT32) {
    AddLanes(static_cast<float*>(sum), static_cast<const float*>(term), count);
  } else {
    AddLanes(static_cast<double*>(sum), static_cast<const double*>(term), count);
  }
}

}  // namespace
}  // namespace phi::inline v1::cpu::convert::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu::convert {

HWY_EXPORT(Find);
HWY_EXPORT(Add);
HWY_EXPORT(CopyRows);

ConvertRowsFunction FindConvertRows(DataType src, DataType dst, DataType work) {
  ApplyIsaCap();
  return HWY_DYNAMIC_DISPATCH(Find)(src, dst, work);
}

void AddInPlace(DataType work, void* sum, const void* term, int64_t count) {
  HWY_DYNAMIC_DISPATCH(Add)(work, sum, term, count);
}

void StreamRows(const RowJob& job) { HWY_DYNAMIC_DISPATCH(CopyRows)(job); }

void FenceStreamedRows() { hwy::FlushStream(); }

}  // namespace phi::inline v1::cpu::convert
#endif
