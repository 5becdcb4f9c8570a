#pragma once

#include <cstdint>
#include <iterator>

#include "phi/core/data_type.h"

namespace phi::inline v1::graph {

// The dtypes by their numbers in ONNX's TensorProto.DataType, which Cast takes too.
inline constexpr DataType kElementTypes[] = {
    DataType::UNDEFINED, DataType::FLOAT32,       DataType::UINT8,     DataType::INT8,
    DataType::UINT16,    DataType::INT16,         DataType::INT32,     DataType::INT64,
    DataType::UNDEFINED, DataType::BOOL,          DataType::FLOAT16,   DataType::FLOAT64,
    DataType::UINT32,    DataType::UINT64,        DataType::COMPLEX64, DataType::COMPLEX128,
    DataType::BFLOAT16,  DataType::FLOAT8_E4M3FN, DataType::UNDEFINED, DataType::FLOAT8_E5M2};

// UNDEFINED for one that this library lacks, such as strings and 4-bit numbers.
constexpr DataType ElementType(int64_t number) {
  return number >= 0 && number < std::ssize(kElementTypes) ? kElementTypes[number]
                                                           : DataType::UNDEFINED;
}

}  // namespace phi::inline v1::graph
