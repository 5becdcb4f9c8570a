#pragma once

#include "bench/peers/transpose_race.h"
#include "phi/infermeta/transform.h"

namespace phi::inline v1::bench {

// oneDNN's reorder for a transform with no shift or channel order, between dense tensors whose
// logical dims are `dims`. Empty where oneDNN cannot do it, or is not built.
Job PlanOneDNNTransform(const DDim& dims, const TransformOptions& options, const DenseTensor& x,
                        DenseTensor* out, int threads);

}  // namespace phi::inline v1::bench
