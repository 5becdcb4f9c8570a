#pragma once

#include "phi/infermeta/transpose.h"

namespace phi::inline v1 {

// Throws unless `layout` places the channels of a strided tensor of `rank` axes. NCHW and NHWC
// stand for channels first and channels last at any rank; NCDHW and NDHWC need rank 5.
PHI_API void CheckPlainLayout(DataLayout layout, int rank);

// The transpose from one such layout to another.
PHI_API std::vector<int> LayoutPermutation(DataLayout from, DataLayout to, int rank);

}  // namespace phi::inline v1
