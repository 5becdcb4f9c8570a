#pragma once

#include <cstdint>
#include <ostream>
#include <string_view>

#include "phi/core/axis_vector.h"

namespace phi::inline v1 {

inline constexpr size_t kMaxLayoutLength = 256;
inline constexpr int64_t kMaxBlockSize = 1 << 16;  // Of all the blocks of one axis together.

// One axis of the stored tensor: a logical axis, or a block of one.
struct LayoutAxis {
  char letter;    // In upper case.
  int32_t block;  // The block's extent; 0 for the axis itself.

  friend bool operator==(const LayoutAxis& a, const LayoutAxis& b) = default;
};

// Axis letters in memory order, such as NHWC. A number and a lower-case letter add a block of that
// axis: NCHW4c has shape [N, ceil(C/4), H, W, 4]. Of an axis's blocks, the last counts fastest.
class PHI_API LayoutString {
 public:
  // Also reads NCHW_VECT_C and NCHWc4, and any case where there is no digit. Throws
  // InvalidArgument with the place of the fault.
  explicit LayoutString(std::string_view text);

  const AxisVector<LayoutAxis>& axes() const { return axes_; }
  // Bit i stands for the letter 'A' + i.
  uint32_t letters() const { return letters_; }
  bool Has(char letter) const {
    return letter >= 'A' && letter <= 'Z' && (letters_ >> (letter - 'A') & 1) != 0;
  }
  // The product of the letter's blocks: its extent is padded to a multiple of this.
  int64_t BlockSize(char letter) const;

 private:
  AxisVector<LayoutAxis> axes_;
  uint32_t letters_ = 0;
};

// The canonical spelling.
PHI_API std::ostream& operator<<(std::ostream& os, const LayoutString& layout);

}  // namespace phi::inline v1
