#pragma once

#include <initializer_list>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/kernels/cpu/rows/vector_math.h"

namespace phi::inline v1::cpu {

// Broadcasts up to three strided inputs of one dtype to the dims of `out`, and calls `body` on
// blocks that cover it, on the context's threads.
void ForEachBlock(const CPUContext& dev_ctx, std::initializer_list<const DenseTensor*> inputs,
                  DenseTensor* out, FunctionRef<void(const Block&)> body);

}  // namespace phi::inline v1::cpu
