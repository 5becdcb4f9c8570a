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

// A row is one vector at its start, aligned vectors, and one vector that ends with it. They may
// overlap, so nothing is masked.
template <typename Src, typename Dst, typename Work, bool kPeriodic>
HWY_INLINE void ConvertLongRows(const RowJob& shared_job) {
  const RowJob job = shared_job;  // Stores through bytes could otherwise change it.
  const hn::CappedTag<Work, kMaxLanes> d;
  const hn::Rebind<Dst, decltype(d)> stored;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  constexpr int64_t kStoreBytes = kLanes * sizeof(Dst);
  const int64_t last = job.length - kLanes;
  const auto period = static_cast<uint32_t>(kPeriodic ? job.coefficients.period : 1);
  const auto first_phase = static_cast<uint32_t>(job.coefficients.phase);
  const auto last_phase = static_cast<uint32_t>((first_phase + last) % period);
  const uint32_t phase_step = kLanes % period;
  const bool aligns = job.length >= 8 * kLanes;

  for (int64_t row = 0; row < job.rows; ++row) {
    const auto* src = reinterpret_cast<const Src*>(job.src.base + job.src.offsets[row]);
    auto* dst = reinterpret_cast<Dst*>(job.dst.base + job.dst.offsets[row]);
    const int64_t entry = job.coefficients.offsets != nullptr ? job.coefficients.offsets[row] : 0;
    const Work* alpha = static_cast<const Work*>(job.coefficients.alpha) + entry;
    const Work* shift = static_cast<const Work*>(job.coefficients.shift) + entry;
    const auto row_alpha = hn::Set(d, *alpha);
    const auto row_shift = hn::Set(d, *shift);
    const auto result = [&](int64_t i, uint32_t phase) HWY_ATTR {
      return Narrow<Dst>(d, hn::MulAdd(LoadWidened(d, src + i),
                                       kPeriodic ? hn::LoadU(d, alpha + phase) : row_alpha,
                                       kPeriodic ? hn::LoadU(d, shift + phase) : row_shift));
    };

    const uintptr_t gap = -reinterpret_cast<uintptr_t>(dst) % kStoreBytes;
    int64_t i = aligns ? gap / sizeof(Dst) : 0;
    uint32_t phase = first_phase;
    if (i != 0) {
      hn::StoreU(result(0, phase), stored, dst);
      phase = (phase + static_cast<uint32_t>(i)) % period;
    }
    // Highway's Stream writes at least 16 bytes.
    const bool stream = kStoreBytes >= 16 && job.stream && gap == i * sizeof(Dst);
    for (; i <= last; i += kLanes) {
      const auto value = result(i, phase);
      if (stream) {
        const hn::RebindToUnsigned<decltype(stored)> bits;
        hn::Stream(hn::BitCast(bits, value), bits,
                   reinterpret_cast<hwy::MakeUnsigned<Dst>*>(dst + i));
      } else {
        hn::StoreU(value, stored, dst + i);
      }
      phase += phase_step;
      phase -= phase >= period ? period : 0;
    }
    if (i < job.length) hn::StoreU(result(last, last_phase), stored, dst + last);
  }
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

// Images to half precision are common enough to skip the stop in float.
constexpr Loop kDirectLoops[] = {kLoop<uint8_t, float16, float>, kLoop<uint8_t, bfloat16, float>};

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

ConvertRowsFunction FindConvertRows(DataType src, DataType dst, DataType work) {
  ApplyIsaCap();
  return HWY_DYNAMIC_DISPATCH(Find)(src, dst, work);
}

void AddInPlace(DataType work, void* sum, const void* term, int64_t count) {
  HWY_DYNAMIC_DISPATCH(Add)(work, sum, term, count);
}

void FenceStreamedRows() { hwy::FlushStream(); }

}  // namespace phi::inline v1::cpu::convert
#endif
