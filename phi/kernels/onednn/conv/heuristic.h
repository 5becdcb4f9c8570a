#pragma once

#include <vector>

#include "phi/kernels/conv/conv_plan.h"

namespace phi::inline v1::onednn {

// The algorithms that apply, by rising estimated cost. They take either layout.
std::vector<ConvAlgorithm> RankAlgorithms(const ConvProblem& problem, WeightUse use);

}  // namespace phi::inline v1::onednn
