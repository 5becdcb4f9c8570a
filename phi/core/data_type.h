#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string_view>

#include "phi/core/small_float.h"

namespace phi::inline v1 {

namespace dtype {
using float16 = SmallFloat<5, 10>;
using bfloat16 = SmallFloat<8, 7>;
using float8_e4m3fn = SmallFloat<4, 3, false>;
using float8_e5m2 = SmallFloat<5, 2>;
using std::complex;
}  // namespace dtype

using dtype::bfloat16;
using dtype::float16;
using dtype::float8_e4m3fn;
using dtype::float8_e5m2;
using complex64 = std::complex<float>;
using complex128 = std::complex<double>;

// X(C++ type, enumerator, NumPy's name) for every dtype.
#define PD_FOR_EACH_DATA_TYPE(X)                          \
  X(bool, BOOL, "bool")                                   \
  X(int8_t, INT8, "int8")                                 \
  X(uint8_t, UINT8, "uint8")                              \
  X(int16_t, INT16, "int16")                              \
  X(uint16_t, UINT16, "uint16")                           \
  X(int32_t, INT32, "int32")                              \
  X(uint32_t, UINT32, "uint32")                           \
  X(int64_t, INT64, "int64")                              \
  X(uint64_t, UINT64, "uint64")                           \
  X(::phi::float8_e4m3fn, FLOAT8_E4M3FN, "float8_e4m3fn") \
  X(::phi::float8_e5m2, FLOAT8_E5M2, "float8_e5m2")       \
  X(::phi::float16, FLOAT16, "float16")                   \
  X(::phi::bfloat16, BFLOAT16, "bfloat16")                \
  X(float, FLOAT32, "float32")                            \
  X(double, FLOAT64, "float64")                           \
  X(::phi::complex64, COMPLEX64, "complex64")             \
  X(::phi::complex128, COMPLEX128, "complex128")

enum class DataType : uint8_t {
  UNDEFINED,
#define PD_ENUMERATOR(type, enumerator, name) enumerator,
  PD_FOR_EACH_DATA_TYPE(PD_ENUMERATOR)
#undef PD_ENUMERATOR
      NUM_DATA_TYPES,
};

inline constexpr DataType kAllDataTypes[] = {
#define PD_LIST_ENTRY(type, enumerator, name) DataType::enumerator,
    PD_FOR_EACH_DATA_TYPE(PD_LIST_ENTRY)
#undef PD_LIST_ENTRY
};

template <typename T>
struct CppTypeToDataType;

#define PD_MAP_TYPE(type, enumerator, name)                           \
  template <>                                                         \
  struct CppTypeToDataType<type> {                                    \
    static constexpr DataType Type() { return DataType::enumerator; } \
  };
PD_FOR_EACH_DATA_TYPE(PD_MAP_TYPE)
#undef PD_MAP_TYPE

template <typename T>
inline constexpr DataType kDataTypeOf = CppTypeToDataType<T>::Type();

// Bytes in one element; 0 for UNDEFINED.
inline int64_t SizeOf(DataType dtype) {
#define PD_SIZE_ENTRY(type, enumerator, name) sizeof(type),
  static constexpr uint8_t kSizes[] = {0, PD_FOR_EACH_DATA_TYPE(PD_SIZE_ENTRY)};
#undef PD_SIZE_ENTRY
  return kSizes[static_cast<size_t>(dtype)];
}

PHI_API std::string_view DataTypeToString(DataType dtype);
PHI_API std::optional<DataType> StringToDataType(std::string_view name);

inline std::ostream& operator<<(std::ostream& os, DataType dtype) {
  return os << DataTypeToString(dtype);
}

}  // namespace phi::inline v1
