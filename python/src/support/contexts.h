#pragma once

#include <memory>

#include "phi/core/device_context.h"

// The contexts that Python calls run with. Both functions need the GIL.
namespace phi::inline v1::python {

// The CPU's or oneDNN's. A `max_threads` above 0 caps the library's thread count.
const DeviceContext& HostContext(Backend backend, int max_threads);

std::shared_ptr<const DeviceContext> StreamContext(int device, void* stream);

}  // namespace phi::inline v1::python
