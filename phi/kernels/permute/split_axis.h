#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "phi/core/dense_tensor.h"
#include "phi/infermeta/layout_string.h"

// A logical axis that is blocked, padded or reordered cannot be walked with one stride. Here it is
// cut into the few pieces that can. With 37 channels, NCHW16c to NCHW4c makes
//
//   channels  0..31   2 × 4 × 4     channel 36        1
//   channels 32..35   4             padding 37..39    3

namespace phi::inline v1 {

// Where the indices of one logical axis lie in a tensor.
class AxisAddress {
 public:
  AxisAddress(char letter, const LayoutString& layout, const DenseTensor& tensor);

  int64_t ByteOffset(int64_t index) const;
  // The index steps at which one stored axis carries into the next, rising from 1.
  std::vector<int64_t> Steps() const;

 private:
  struct Digit {
    int64_t step;
    int64_t stride;
  };
  std::vector<Digit> digits_;  // By falling step.
};

// `extent` indices, `step` apart.
struct PieceAxis {
  int64_t extent;
  int64_t step;
  int64_t src_stride;
  int64_t dst_stride;
};

// Indices of one logical axis of the result, from `first` on, that are strided on both sides.
struct AxisPiece {
  int64_t first;
  int64_t src_offset;
  int64_t dst_offset;
  std::vector<PieceAxis> axes;  // The last has step 1.
};

// Covers the indices below `extent`. Index i is read at `order[i]`, unless `order` is empty.
std::vector<AxisPiece> SplitAxis(const AxisAddress& src, const AxisAddress& dst, int64_t extent,
                                 std::span<const int> order = {});

// Covers the padding that follows `extent`, in rising order.
std::vector<AxisPiece> SplitPadding(const AxisAddress& dst, int64_t extent);

}  // namespace phi::inline v1
