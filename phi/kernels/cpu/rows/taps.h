#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "phi/backends/cpu/cpu_context.h"

namespace phi::inline v1::cpu {

// For each position along one axis of a result, the offsets of the source rows that it combines.
class AxisTaps {
 public:
  void Add(int64_t offset) { offsets_.push_back(offset); }
  void EndPosition() { ends_.push_back(std::ssize(offsets_)); }

  int64_t positions() const { return std::ssize(ends_) - 1; }
  std::span<const int64_t> at(int64_t position) const {
    return {offsets_.data() + ends_[position], offsets_.data() + ends_[position + 1]};
  }

 private:
  std::vector<int64_t> offsets_;
  std::vector<int64_t> ends_{0};
};

struct Pixel {
  int64_t number;           // In the result, over the whole batch.
  const int64_t* position;  // Along each axis.
  const float** rows;       // With room for one more.
  int64_t count;
};

// Calls `body` on each pixel of a result, on the context's threads. Its rows lie at every sum of
// one tap from each of the 1 to 3 axes, from the start of its image in `x`.
void ForEachPixel(const CPUContext& dev_ctx, const DenseTensor& x, std::vector<AxisTaps> axes,
                  int64_t channels, FunctionRef<void(const Pixel&)> body);

}  // namespace phi::inline v1::cpu
