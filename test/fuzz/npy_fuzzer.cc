// The input is a .npy file, or a header's dictionary alone, which needs no length to match it.

#include "phi/io/npy.h"
#include "test/fuzz/fuzzing.h"

namespace phi::test {
namespace {

void CheckRewritten(const NpyHeader& header) {
  const std::string start = EncodeNpyHeader(header);
  Require(start.size() % 64 == 0, "the data is aligned");
  const NpyHeader read = Unrefused([&] {
    const size_t prefix = start[6] == 1 ? 10 : 12;
    return ParseNpyHeader(std::string_view(start).substr(prefix), header.type.utf8);
  });
  Require(read.dims == header.dims && read.type.descr == header.type.descr &&
              read.fortran_order == header.fortran_order,
          "a header is read as it was written");
}

}  // namespace

void Fuzz(std::string_view input) {
  if (!input.starts_with('\x93')) {
    const NpyHeader header = ParseNpyHeader(input);
    CheckRewritten(header);
    Require(header.Describe(nullptr).nbytes() == header.data_bytes(), "the items fill the data");
    return;
  }
  const MemoryFile file(input);
  const NpyHeader header = ReadNpy(file.path()).header;
  Require(header.data_offset + header.data_bytes() <= std::ssize(input), "the data is all there");
  CheckRewritten(header);
  Require(ReadNpyTensor(file.path()).dims() == header.dims, "the tensor has the header's shape");
}

}  // namespace phi::test
