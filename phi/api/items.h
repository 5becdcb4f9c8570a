#pragma once

#include <vector>

#include "phi/core/device_context.h"

namespace phi::inline v1 {

// Borrowed memory as NumPy sees it: items of any byte size, at any byte strides and alignment.
// Records, strings, dates and big-endian numbers have no DataType, but they move all the same.
struct PHI_API Items {
  Items() {}  // Not `= default`, which would zero both arrays of axes.

  // Dense and in C order.
  static Items Dense(void* data, const DDim& dims, int64_t item_size,
                     DataType dtype = DataType::UNDEFINED);
  static Items Of(const DenseTensor& tensor);

  int64_t nbytes() const;
  // Whether a tensor can view the items as numbers: they have a dtype, and are aligned for it.
  bool IsTyped() const;
  // Throws unless IsTyped().
  DenseTensor AsTensor() const;
  // A uint8 tensor with one more axis, last, over the bytes of an item.
  DenseTensor AsBytes() const;

  void* data = nullptr;
  DDim dims;
  DDim strides;  // In bytes.
  int64_t item_size = 0;
  DataType dtype = DataType::UNDEFINED;
  Place place;
  bool writable = true;
};

// Transpose for any items. Numbers go to their dtype's kernel, and all else to uint8's.
PHI_API void TransposeItems(const DeviceContext& dev_ctx, const Items& x,
                            const std::vector<int>& perm, const Items& out);

}  // namespace phi::inline v1
