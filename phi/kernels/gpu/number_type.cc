#include "phi/kernels/gpu/number_type.h"

#include <algorithm>

#include "phi/core/data_type.h"
#include "phi/core/enforce.h"

namespace phi::inline v1::gpu {

NumberType NumberTypeOf(DataType dtype) {
  constexpr DataType kInOrder[] = {DataType::UINT8,   DataType::INT8,     DataType::INT32,
                                   DataType::FLOAT16, DataType::BFLOAT16, DataType::FLOAT32,
                                   DataType::FLOAT64};
  const DataType* found = std::ranges::find(kInOrder, dtype);
  PADDLE_ENFORCE_NE(found, std::end(kInOrder),
                    errors::InvalidType("the GPU does not compute on %s", dtype));
  return static_cast<NumberType>(found - kInOrder);
}

void CheckAligned(const char* op, const void* address, DataType dtype) {
  PADDLE_ENFORCE_EQ(reinterpret_cast<uintptr_t>(address) % SizeOf(dtype), 0,
                    errors::InvalidArgument("%s: to compute on %s, the GPU needs an address that "
                                            "is a multiple of %d",
                                            op, dtype, SizeOf(dtype)));
}

}  // namespace phi::inline v1::gpu
