#pragma once

#include <optional>
#include <string>

#include "phi/infermeta/conv.h"
#include "python/src/support/binding.h"

// The keyword arguments of the convolution functions, as C++ values.
namespace phi::inline v1::python {

using Name = std::optional<std::string>;

// The options that decide the result's shape.
ConvOptions ToGeometry(const DDim& w_dims, nb::handle strides, nb::handle paddings,
                       nb::handle dilations, nb::handle groups, const Name& layout);

ConvMode ToMode(const std::string& mode);

Activation ToActivation(const Name& name);

}  // namespace phi::inline v1::python
