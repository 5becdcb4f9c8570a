#pragma once

#include "python/src/support/binding.h"

// Arrays that a call hands on to an integration written in Python.
namespace phi::inline v1::python {

// Whether `x` is a PyTorch tensor whose gradient is being recorded.
bool NeedsTorchOperator(nb::handle x);

// For a Dask array, the function `name` of phi_kernels.dask; else null.
nb::object DaskFunction(nb::handle x, const char* name);

}  // namespace phi::inline v1::python
