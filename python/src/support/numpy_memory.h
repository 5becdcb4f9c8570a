#pragma once

#include "python/src/support/binding.h"

namespace phi::inline v1::python {

// The library's allocator as a NumPy memory handler (NEP 49). An array made under it owns its
// memory like any other, but starts on a cache line, and seldom on pages that have yet to fault.
nb::handle PooledMemoryHandler();

}  // namespace phi::inline v1::python
