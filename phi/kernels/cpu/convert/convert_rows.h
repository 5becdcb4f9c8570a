#pragma once

#include <cstddef>
#include <cstdint>

#include "phi/core/data_type.h"

namespace phi::inline v1::cpu::convert {

// The most lanes that a loop here takes at once. Shorter rows are right, but slow.
inline constexpr int64_t kMaxLanes = 16;
inline constexpr int64_t kShortestStreamedRow = 256;  // In bytes.

// Dense rows of equal length, at byte offsets from one address.
template <typename Byte>
struct RowsAt {
  Byte* base;
  const int64_t* offsets;
};

// Floats or doubles, as the loop computes. Element i of row r takes the entry
// offsets[r] + (phase + i) % period, and each period is followed by its next kMaxLanes - 1 entries.
// With a period of 0 the whole row takes entry offsets[r]. With null offsets they are all 0.
struct Coefficients {
  const void* alpha;
  const void* shift;
  const int64_t* offsets = nullptr;
  int64_t period = 0;
  int64_t phase = 0;
};

// Cache lines to prefetch, one for each store, which keeps reads and writes level.
struct Lookahead {
  void Step() {
    constexpr int kIntoLevel2 = 2;
    if (next != end) __builtin_prefetch(base + *next++, 0, kIntoLevel2);
  }

  void Finish() {
    while (next != end) Step();
  }

  const std::byte* base = nullptr;
  const int64_t* next = nullptr;
  const int64_t* end = nullptr;
};

// dst = alpha * src + shift. The two sides do not overlap.
struct RowJob {
  RowsAt<const std::byte> src;
  RowsAt<std::byte> dst;
  int64_t rows;
  int64_t length;
  Coefficients coefficients;
  Lookahead ahead = {};
  // Long rows are stored past the caches. The thread must then call FenceStreamedRows.
  bool streams = false;
};

using ConvertRowsFunction = void (*)(const RowJob& job);

// The loop between two dtypes that computes in `work`, which is float32 or float64. There is one
// into `work` and one out of it for every dtype, and a few more; for other pairs this is null.
ConvertRowsFunction FindConvertRows(DataType src, DataType dst, DataType work);

// Streams rows of `job.length` bytes, at least kShortestStreamedRow, as they are.
void StreamRows(const RowJob& job);

void FenceStreamedRows();

// sum[i] += term[i]. Both are of the dtype `work`, and hold `count` rounded up to kMaxLanes.
void AddInPlace(DataType work, void* sum, const void* term, int64_t count);

}  // namespace phi::inline v1::cpu::convert
