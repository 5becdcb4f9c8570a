#pragma once

#include <optional>
#include <string>

#include "phi/core/backend.h"
#include "phi/infermeta/transpose.h"
#include "python/src/support/binding.h"

// Python arguments as C++ values. Each error names the argument, which nanobind's own do not.
namespace phi::inline v1::python {

int64_t ToInt(nb::handle value, const char* name);

// A sequence of up to 64 integers.
DDim ToInts(nb::handle values, const char* name);
nb::tuple ToTuple(const DDim& values);

// The checked axes of `perm`, or for None every axis, last first.
Permutation ToPerm(nb::handle perm, int rank);

// A name, or a dtype of NumPy, ml_dtypes, PyTorch or PaddlePaddle. None gives UNDEFINED.
DataType ToDataType(nb::handle dtype);

// The bytes in an item of any of those dtypes, or of any other that NumPy has.
int64_t ToItemSize(nb::handle dtype);

std::optional<Backend> ToBackend(nb::handle backend);

// A str, bytes or os.PathLike.
std::string ToPath(nb::handle path);

}  // namespace phi::inline v1::python
