#pragma once

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1::onednn {

// Lets an algorithm for channels-last problems take channels-first ones too, by transposing a part
// of the batch at a time on either side of it.
ConvAlgorithm::Prepare InEitherLayout(ConvAlgorithm::Prepare channels_last);

}  // namespace phi::inline v1::onednn
