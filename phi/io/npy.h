#pragma once

#include <memory>
#include <string>

#include "phi/io/npy_header.h"

namespace phi::inline v1 {

// A whole .npy file in memory, of any dtype that holds no objects.
struct PHI_API NpyArray {
  // Room for the data of `header`, not yet written.
  explicit NpyArray(NpyHeader header);

  Items items() const { return header.Describe(data.get()); }

  NpyHeader header;
  std::shared_ptr<void> data;
};

PHI_API NpyArray ReadNpy(const std::string& path);

// A file of numbers, in the machine's byte order. Fortran order becomes the tensor's strides.
PHI_API DenseTensor ReadNpyTensor(const std::string& path);

// Each leaves whatever was at `path` untouched unless it succeeds.
PHI_API void WriteNpy(const std::string& path, const NpyArray& array);
PHI_API void WriteNpy(const std::string& path, const DenseTensor& tensor);

}  // namespace phi::inline v1
