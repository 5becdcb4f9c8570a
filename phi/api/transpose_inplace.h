#pragma once

#include <vector>

#include "phi/api/items.h"
#include "phi/backends/cpu/cpu_context.h"

namespace phi::inline v1 {

// Transposes `x` within its own memory, and leaves it dense and in C order with the new shape.
// It must be writable, on the CPU, and dense in some order of its axes: C, Fortran or any other.
// Extra memory is at most 5% of the tensor plus 4 MiB. On an error `x` is as it was.
//
// Other tensors that share the memory keep their shapes, and see its bytes rearranged.
PHI_API void TransposeInplace(DenseTensor* x, const std::vector<int>& perm);
PHI_API void TransposeInplace(const CPUContext& dev_ctx, DenseTensor* x,
                              const std::vector<int>& perm);

// The same for any items. The result is Items::Dense from `x.data` on.
PHI_API void TransposeItemsInplace(const CPUContext& dev_ctx, const Items& x,
                                   const std::vector<int>& perm);

// Throws unless `x` can be transposed in place.
PHI_API void CheckTransposableInplace(const Items& x);

}  // namespace phi::inline v1
