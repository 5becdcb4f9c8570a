#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "phi/core/meta_tensor.h"
#include "phi/infermeta/layout_string.h"

namespace phi::inline v1 {

// The axis that `alpha`, `shift` and `channel_order` index.
inline constexpr char kChannelLetter = 'C';

// The dtypes among which a transform casts and scales.
inline constexpr DataType kArithmeticDataTypes[] = {
    DataType::UINT8,    DataType::INT8,    DataType::INT32,  DataType::FLOAT16,
    DataType::BFLOAT16, DataType::FLOAT32, DataType::FLOAT64};

// out = alpha * x + shift + beta * out, from the layout `src` to the layout `dst`.
struct PHI_API TransformOptions {
  // Whether the formula is anything but out = x.
  bool Scales() const;

  std::string src;
  std::string dst;
  // One value, or one for each channel in the result's order.
  std::vector<double> alpha = {1};
  std::vector<double> shift = {0};
  // With 0, `out` is never read.
  double beta = 0;
  // The result's. Left undefined, it is `out`'s, else `x`'s.
  DataType dtype = DataType::UNDEFINED;
  // Channel i of the result is channel `channel_order[i]` of `x`. Empty keeps the order.
  std::vector<int> channel_order = {};
  // The true extents of axes that `src` blocks, as {{"C", 3}}. Without one, padding counts as data.
  std::map<std::string, int64_t> extents = {};
};

// What happens to each element between its load and its store. Every back end computes
// (alpha * x + shift) + beta * out in float, or in double where `in_double` says so, with or
// without fused multiply-adds, and skips the last term where beta is 0. The sum is rounded once, to
// nearest even. Integers saturate, and take 0 for NaN.
struct Arithmetic {
  DataType src_dtype;
  DataType dst_dtype;
  // Of one size: 1, or the number of channels. A shift of zero is -0.0, which adds nothing even to
  // a negative zero, so a plain cast needs no loop of its own.
  std::vector<double> alpha;
  std::vector<double> shift;
  double beta;
  // Set where float would lose digits of a dtype, or the range of a coefficient.
  bool in_double;

  bool per_channel() const { return alpha.size() > 1; }
};

// A transform's options, checked against its tensors.
struct TransformSpec {
  int64_t ExtentOf(char letter) const { return extents[letter - 'A']; }

  LayoutString src;
  LayoutString dst;
  std::array<int64_t, 26> extents = {};  // Without padding, by letter.
  std::vector<int> channel_order = {};   // Empty where it is the identity.
  // Absent where bits only move.
  std::optional<Arithmetic> arithmetic = {};
};

// Gives `out` the result's shape, dtype and, where `dst` has one, layout tag. With a beta, an `out`
// that has a dtype must match already.
PHI_API TransformSpec TransformInferMeta(const MetaTensor& x, const TransformOptions& options,
                                         MetaTensor* out);

}  // namespace phi::inline v1
