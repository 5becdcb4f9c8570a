#pragma once

#include <string>
#include <string_view>

#include "phi/api/items.h"
#include "phi/io/file.h"

namespace phi::inline v1 {

// A NumPy dtype. It is kept as it was written, so that every field name and unit survives.
struct PHI_API NpyType {
  // bfloat16 and the float8s become opaque bytes, as when NumPy saves them.
  static NpyType Of(DataType dtype);

  std::string descr;  // A Python literal, such as '<f4' or [('x', '<i2'), ('y', '|S3')].
  bool utf8 = false;  // Whether `descr` is UTF-8 rather than Latin-1.
  int64_t item_size = 0;
  DataType number = DataType::UNDEFINED;  // Set for plain numbers, in either byte order.
  bool byte_swapped = false;
};

struct PHI_API NpyHeader {
  int64_t data_bytes() const;
  // The array that the header describes, lying at `data`.
  Items Describe(void* data) const;

  NpyType type;
  DDim dims;
  bool fortran_order = false;
  int64_t data_offset = 0;  // Set by ReadNpyHeader alone.
};

// Reads versions 1 to 3, and checks that the file holds all of the data.
PHI_API NpyHeader ReadNpyHeader(const InputFile& file);

// The dictionary of a header. Refuses dtypes that hold objects.
PHI_API NpyHeader ParseNpyHeader(std::string_view dictionary, bool utf8 = false);

// All that precedes the data, in the oldest version that will do: a multiple of 64 bytes.
PHI_API std::string EncodeNpyHeader(const NpyHeader& header);

}  // namespace phi::inline v1
