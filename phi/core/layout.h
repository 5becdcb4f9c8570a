#pragma once

#include <cstdint>
#include <ostream>
#include <string_view>

namespace phi::inline v1 {

// What a tensor's axes mean. It is a tag that the tensor carries, never inferred from strides.
enum class DataLayout : uint8_t {
  ALL_LAYOUT,  // In a kernel's key: any layout whose memory the strides describe.
  NCHW,
  NHWC,
  NCDHW,
  NDHWC,
  ONEDNN,  // The memory is described by DenseTensor::opaque_layout().
  NUM_DATA_LAYOUTS,
  ANY = ALL_LAYOUT,
  UNDEFINED = ALL_LAYOUT,
  kAnyLayout = ALL_LAYOUT,
  kNCHW = NCHW,
  kNHWC = NHWC,
  kNCDHW = NCDHW,
  kNDHWC = NDHWC,
};

constexpr bool IsChannelsLast(DataLayout layout) {
  return layout == DataLayout::NHWC || layout == DataLayout::NDHWC;
}

constexpr std::string_view DataLayoutToString(DataLayout layout) {
  constexpr std::string_view kNames[] = {"ALL_LAYOUT", "NCHW", "NHWC", "NCDHW", "NDHWC", "ONEDNN"};
  return kNames[static_cast<size_t>(layout)];
}

inline std::ostream& operator<<(std::ostream& os, DataLayout layout) {
  return os << DataLayoutToString(layout);
}

// A back end's own description of a tensor's memory, such as a oneDNN memory descriptor.
class OpaqueLayout {
 public:
  virtual ~OpaqueLayout() = default;
  // The bytes that the tensor occupies, padding included.
  virtual int64_t bytes() const = 0;
};

}  // namespace phi::inline v1
