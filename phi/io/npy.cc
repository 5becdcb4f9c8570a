#include "phi/io/npy.h"

#include <algorithm>
#include <utility>

#include "phi/api/dispatch.h"
#include "phi/api/transpose.h"

namespace phi::inline v1 {
namespace {

void SwapBytes(DenseTensor* dense) {
  const DataType dtype = dense->dtype();
  const bool is_complex = dtype == DataType::COMPLEX64 || dtype == DataType::COMPLEX128;
  const int64_t width = SizeOf(dtype) / (is_complex ? 2 : 1);
  auto* const bytes = static_cast<std::byte*>(dense->data());
  for (int64_t at = 0; at < dense->nbytes(); at += width) {
    std::reverse(bytes + at, bytes + at + width);
  }
}

void Write(const std::string& path, const NpyHeader& header, const void* data) {
  const std::string start = EncodeNpyHeader(header);
  OutputFile file(path);
  file.WriteAt(0, start.data(), std::ssize(start));
  file.WriteAt(std::ssize(start), data, header.data_bytes());
  file.Commit();
}

}  // namespace

NpyArray::NpyArray(NpyHeader header)
    : header(std::move(header)),
      data(DefaultContext(Backend::CPU).AllocBytes(this->header.data_bytes())) {}

NpyArray ReadNpy(const std::string& path) {
  const InputFile file(path);
  NpyArray array(ReadNpyHeader(file));
  file.ReadAt(array.header.data_offset, array.data.get(), array.header.data_bytes());
  return array;
}

DenseTensor ReadNpyTensor(const std::string& path) {
  const InputFile file(path);
  NpyHeader header = ReadNpyHeader(file);
  PADDLE_ENFORCE_NE(header.type.number, DataType::UNDEFINED,
                    errors::InvalidType("%s has dtype %s, which is not a supported number", path,
                                        header.type.descr.substr(0, 80)));
  DenseTensor dense(header.type.number, {product(header.dims)});
  void* data = DefaultContext(Backend::CPU).Alloc(&dense, dense.dtype());
  file.ReadAt(header.data_offset, data, dense.nbytes());
  if (std::exchange(header.type.byte_swapped, false)) SwapBytes(&dense);
  return dense.View(header.dims, header.Describe(data).AsTensor().strides());
}

void WriteNpy(const std::string& path, const NpyArray& array) {
  Write(path, array.header, array.data.get());
}

void WriteNpy(const std::string& path, const DenseTensor& tensor) {
  DefaultContext(Backend::CPU).CheckInput("WriteNpy", "the tensor", tensor);
  Write(path, {.type = NpyType::Of(tensor.dtype()), .dims = tensor.dims()},
        Contiguous(tensor).data());
}

}  // namespace phi::inline v1
