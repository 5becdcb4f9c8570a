#pragma once

#include <algorithm>

#include "phi/core/integer_math.h"
#include "phi/kernels/onednn/conv/epilogue.h"

namespace phi::inline v1::onednn {

// The rows of the result that the product keeps in registers at once.
inline constexpr int64_t kTileRows = 6;

// How output channels are cut into panels, each as wide as the registers can sum at once. A packed
// panel is a dense matrix with a row for each term of the sum, padded to whole vectors.
struct Panels {
  explicit Panels(int64_t channels);

  int64_t First(int64_t panel) const { return panel * width; }
  int64_t Columns(int64_t panel) const { return std::min(width, total - First(panel)); }
  int64_t PaddedColumns(int64_t panel) const { return std::min(width, padded - First(panel)); }

  int64_t total;
  int64_t padded;
  int64_t width;  // The last panel may be narrower.
  int64_t count;
};

// out = steps(a × panel). Strides count floats.
struct PanelProduct {
  const float* a;
  int64_t a_stride;
  const float* panel;
  float* out;
  int64_t out_stride;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  FusedSteps steps = {};
  // The panel that comes next, which is fetched into the cache meanwhile. Weights are read once a
  // run, so they come from memory, and waiting for them would cost as much as the arithmetic.
  const float* next_panel = nullptr;
};

// On the calling thread.
void Multiply(const PanelProduct& product);

}  // namespace phi::inline v1::onednn
