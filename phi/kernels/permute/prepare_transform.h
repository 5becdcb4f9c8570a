#pragma once

#include <string>

#include "phi/core/function_ref.h"
#include "phi/infermeta/transform.h"
#include "phi/kernels/permute/prepare_transpose.h"

namespace phi::inline v1 {

// A checked transform between two tensors that have storage, and share none of it.
struct BoundTransform {
  TransformSpec spec;
  DenseTensor x;
  DenseTensor out;
};

// A back end's own way to run a move.
using MoveRunner = FunctionRef<void(const Move& move, const void* src, void* dst)>;

// What every back end's transform starts with: checks the arguments, and infers and allocates the
// result. Where `x` overlaps it, `run_move` first copies `x` aside. `out` itself is not changed:
// the kernel assigns the result to it when all went well.
PHI_API BoundTransform PrepareTransform(const DeviceContext& dev_ctx, DataType dtype,
                                        const DenseTensor& x, const TransformOptions& options,
                                        const DenseTensor* out, MoveRunner run_move);

// A key for caching plans. Transforms with equal keys differ at most in their addresses and in the
// values of their coefficients.
PHI_API std::string GeometryKey(const BoundTransform& transform);

// PrepareTranspose, for a change between two plain layouts. It also tags `out`.
PHI_API BoundMove PrepareTransferLayout(const DeviceContext& dev_ctx, const DenseTensor& x,
                                        DataLayout dst_layout, DenseTensor* out);

// Throws if there is a beta, but no values in `out` for it to scale.
void CheckAddend(const TransformOptions& options, const DenseTensor& out);

}  // namespace phi::inline v1
