#include "phi/api/dlpack.h"

#include "phi/core/integer_math.h"

namespace phi::inline v1 {
namespace {

DLDataTypeCode CodeOf(DataType dtype) {
  using enum DataType;
  switch (dtype) {
    case BOOL:
      return kDLBool;
    case INT8:
    case INT16:
    case INT32:
    case INT64:
      return kDLInt;
    case FLOAT8_E4M3FN:
      return kDLFloat8_e4m3fn;
    case FLOAT8_E5M2:
      return kDLFloat8_e5m2;
    case BFLOAT16:
      return kDLBfloat;
    case FLOAT16:
    case FLOAT32:
    case FLOAT64:
      return kDLFloat;
    case COMPLEX64:
    case COMPLEX128:
      return kDLComplex;
    default:
      return kDLUInt;
  }
}

DataType DataTypeOf(DLDataType type) {
  for (const DataType dtype : kAllDataTypes) {
    if (SameType(ToDLPack(dtype), type)) return dtype;
  }
  return DataType::UNDEFINED;
}

Place PlaceOf(DLDevice device) {
  switch (device.device_type) {
    case kDLCPU:
    case kDLCUDAHost:
    case kDLROCMHost:
      return CPUPlace();
    case kDLCUDA:
    case kDLCUDAManaged:
    case kDLROCM:
      return GPUPlace(device.device_id);
    default:
      throw errors::Unavailable("no back end runs on DLPack device type %d", device.device_type);
  }
}

}  // namespace

Items FromDLPack(const DLTensor& tensor) {
  PADDLE_ENFORCE(tensor.ndim >= 0 && tensor.ndim <= kMaxRank,
                 errors::InvalidArgument("rank %d is outside 0 to %d", tensor.ndim, kMaxRank));
  PADDLE_ENFORCE(tensor.ndim == 0 || tensor.shape != nullptr,
                 errors::InvalidArgument("a DLPack tensor of rank %d has no shape", tensor.ndim));
  const int bits = tensor.dtype.bits * tensor.dtype.lanes;
  PADDLE_ENFORCE(bits > 0 && bits % 8 == 0,
                 errors::InvalidType("items of %d bits do not fill whole bytes", bits));

  void* data = tensor.data ? static_cast<std::byte*>(tensor.data) + tensor.byte_offset : nullptr;
  Items items =
      Items::Dense(data, DDim(tensor.shape, tensor.ndim), bits / 8, DataTypeOf(tensor.dtype));
  items.place = PlaceOf(tensor.device);
  for (int axis = 0; axis < tensor.ndim && tensor.strides != nullptr; ++axis) {
    if (items.dims[axis] < 2) continue;  // The stride is then arbitrary.
    items.strides[axis] = CheckedMul(tensor.strides[axis], items.item_size, "a stride in bytes");
  }
  return items;
}

DLDataType ToDLPack(DataType dtype) {
  return {static_cast<uint8_t>(CodeOf(dtype)), static_cast<uint8_t>(SizeOf(dtype) * 8), 1};
}

}  // namespace phi::inline v1
