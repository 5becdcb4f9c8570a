#pragma once

#include "phi/capi/phi_kernels.h"
#include "phi/core/device_context.h"
#include "phi/core/function_ref.h"

// What the functions of the C ABI share.
namespace phi::inline v1::capi {

// Runs `body`, and turns any exception into a status and this thread's message.
phi_status Guard(FunctionRef<void()> body) noexcept;

template <typename T>
T& Required(T* pointer, const char* name) {
  PADDLE_ENFORCE_NOT_NULL(pointer, errors::InvalidArgument("%s is null", name));
  return *pointer;
}

// `context`, or where it is null the default one of `place`.
const DeviceContext& ContextOf(const phi_context* context, Place place);

}  // namespace phi::inline v1::capi
