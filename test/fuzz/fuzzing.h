#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <numeric>
#include <string>
#include <string_view>

#include "phi/api/dispatch.h"

namespace phi::test {

// Each fuzzer defines this. A phi::Error is a refusal; any other exception is a finding.
void Fuzz(std::string_view input);

inline void Require(bool holds, const char* property) {
  if (holds) return;
  std::cerr << "this does not hold: " << property << '\n';
  std::abort();
}

// For steps that must succeed, once the input has been accepted.
template <typename Step>
auto Unrefused(const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    std::cerr << "an accepted input was refused later: " << error.what() << '\n';
    std::abort();
  }
}

// Takes one byte off the input: mostly a small extent, and now and then an extreme one.
inline int64_t TakeExtent(std::string_view* input) {
  constexpr int64_t kExtremes[] = {-1, 1 << 16, int64_t{1} << 31, int64_t{1} << 32, INT64_MAX};
  if (input->empty()) return 1;
  const size_t byte = static_cast<uint8_t>(input->front());
  input->remove_prefix(1);
  return 255 - byte < std::size(kExtremes) ? kExtremes[255 - byte] : byte % 16;
}

// Larger tensors are only planned for, so that the time goes to the parsers.
inline constexpr int64_t kMostMovedElements = 4096;

inline DenseTensor Numbered(const DDim& dims) {
  DenseTensor tensor(DataType::INT32, dims);
  int32_t* values = DefaultContext(Backend::CPU).Alloc<int32_t>(&tensor);
  std::iota(values, values + tensor.numel(), 1);
  return tensor;
}

inline bool SameDense(const DenseTensor& a, const DenseTensor& b) {
  return a.dims() == b.dims() && std::memcmp(a.data(), b.data(), a.nbytes()) == 0;
}

// A file in memory, for the readers that take a path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) : descriptor_(memfd_create("input", 0)) {
    Require(write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes), "it is written");
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace phi::test
