#pragma once

#include <span>

#include "phi/kernels/cpu/move/recipe.h"

namespace phi::inline v1::cpu {

// What is known of a move while its plans compete.
struct Contest {
  Move normal;
  Setting setting;
  Loops tried = 0;
};

// Changes one choice in the fastest recipe so far, or none where that could not pay.
using Variation = void (*)(const Contest& contest, Recipe* recipe);

// Those that gain most come first.
PHI_API std::span<const Variation> Variations();

}  // namespace phi::inline v1::cpu
