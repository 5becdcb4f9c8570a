#pragma once

#include <dlpack/dlpack.h>

#include "phi/api/items.h"

namespace phi::inline v1 {

// Borrows a DLPack tensor. Any type that fills whole bytes will do, though not all have a dtype.
PHI_API Items FromDLPack(const DLTensor& tensor);

PHI_API DLDataType ToDLPack(DataType dtype);

constexpr bool SameType(DLDataType a, DLDataType b) {
  return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
}

}  // namespace phi::inline v1
