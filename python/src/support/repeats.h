#pragma once

#include "phi/api/repeat.h"
#include "phi/core/function_ref.h"
#include "python/src/support/array.h"

// On a small array, reading and checking the arguments costs several times the work. So a call on
// NumPy arrays that keeps coming with one signature (call_signature.h) is kept as a Repeat, and
// from then on does not reach its binding.
namespace phi::inline v1::python {

// `function` is a binding that reads its first argument, and returns `out` or a new array.
void AllowRepeats(nb::handle function);

// The binding calls this once its work has succeeded. `make` runs if the call is to be kept.
void OfferRepeat(const Array& x, FunctionRef<std::optional<Repeat>()> make);

}  // namespace phi::inline v1::python
