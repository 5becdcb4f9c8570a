#pragma once

#include <cstdint>

namespace phi::inline v1 {
enum class DataType : uint8_t;
}

namespace phi::inline v1::gpu {

// The dtypes that kernels compute on. It keeps the core's headers out of device code.
enum class NumberType : uint8_t { kUint8, kInt8, kInt32, kFloat16, kBfloat16, kFloat32, kFloat64 };

NumberType NumberTypeOf(DataType dtype);

// Throws unless an element of `dtype` may lie at `address`: a GPU would fault on it.
void CheckAligned(const char* op, const void* address, DataType dtype);

}  // namespace phi::inline v1::gpu
