#pragma once

#include "phi/backends/cpu/cpu_context.h"

namespace phi::inline v1::onednn {

// Part of a filter [O][C / groups][taps]: `inputs` input channels of `columns` output channels.
struct FilterBlock {
  const float* first;
  int64_t channel_stride;
  int64_t columns;
  int64_t inputs;
  int64_t taps;
};

// Writes the block as a panel [taps][inputs][padded_columns], with zeros for padding.
void PackPanel(const CPUContext& dev_ctx, const FilterBlock& block, int64_t padded_columns,
               float* panel);

}  // namespace phi::inline v1::onednn
