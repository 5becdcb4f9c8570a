#include "phi/kernels/cast_kernel.h"

#include <cmath>
#include <limits>
#include <type_traits>

#include "phi/core/kernel_registry.h"
#include "phi/kernels/cpu/rows/rows.h"

namespace phi {
namespace {

template <typename To, typename From>
To Convert(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                !std::is_same_v<To, bool>) {
    using Limits = std::numeric_limits<int64_t>;
    if (std::abs(value) < 0x1p63) return static_cast<To>(static_cast<int64_t>(value));
    return static_cast<To>(value > 0 ? Limits::max() : value < 0 ? Limits::min() : 0);
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number here.
  }
}

template <typename To, typename From>
bool CastIf(DataType dtype, const From* x, int64_t size, void* out) {
  if (dtype != kDataTypeOf<To>) return false;
  for (int64_t at = 0; at < size; ++at) static_cast<To*>(out)[at] = Convert<To>(x[at]);
  return true;
}

template <typename From, typename... To>
void CastAmong(DataType dtype, const From* x, int64_t size, void* out) {
  PADDLE_ENFORCE((CastIf<To>(dtype, x, size, out) || ...),
                 errors::Unimplemented("cast: there is no conversion to %s", dtype));
}

}  // namespace

#define PD_CAST_TYPES bool, int8_t, uint8_t, int32_t, int64_t, float, double

template <typename T, typename Context>
void CastKernel(const Context& dev_ctx, const DenseTensor& x, DataType out_dtype,
                DenseTensor* out) {
  const T* from = x.data<T>();
  auto* to = static_cast<std::byte*>(cpu::AllocDense(dev_ctx, out_dtype, x.numel(), out));
  cpu::ParallelRows(dev_ctx, x.numel(), 1, [&](int64_t begin, int64_t end) {
    CastAmong<T, PD_CAST_TYPES>(out_dtype, from + begin, end - begin,
                                to + begin * SizeOf(out_dtype));
  });
}

}  // namespace phi

PD_REGISTER_KERNEL(cast, CPU, ALL_LAYOUT, phi::CastKernel, PD_CAST_TYPES) {
  kernel->OutputAt(0).SetDataType(phi::DataType::UNDEFINED);
}
