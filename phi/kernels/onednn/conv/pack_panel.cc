#include "phi/kernels/onednn/conv/pack_panel.h"

#include <algorithm>

#include "phi/kernels/cpu/move/run_move.h"

namespace phi::inline v1::onednn {

void PackPanel(const CPUContext& dev_ctx, const FilterBlock& block, int64_t padded_columns,
               float* panel) {
  constexpr int64_t kWidth = sizeof(float);
  const int64_t row = padded_columns * kWidth;
  if (padded_columns > block.columns) {
    std::fill_n(panel, block.taps * block.inputs * padded_columns, 0.0F);
  }
  const Move move{.axes = {{block.taps, kWidth, block.inputs * row},
                           {block.inputs, block.taps * kWidth, row},
                           {block.columns, block.channel_stride * kWidth, kWidth}},
                  .width = kWidth};
  cpu::RunMove(dev_ctx, move, block.first, panel);
}

}  // namespace phi::inline v1::onednn
