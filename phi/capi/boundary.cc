#include "phi/capi/boundary.h"

#include <cstdio>
#include <new>

namespace phi::inline v1::capi {
namespace {

// A fixed buffer, so that reporting exhausted memory needs none.
thread_local char last_error[1024];

phi_status StatusOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::INVALID_ARGUMENT:
    case ErrorCode::OUT_OF_RANGE:
      return PHI_INVALID_ARGUMENT;
    case ErrorCode::INVALID_TYPE:
      return PHI_INVALID_TYPE;
    case ErrorCode::RESOURCE_EXHAUSTED:
      return PHI_OUT_OF_MEMORY;
    case ErrorCode::NOT_FOUND:
    case ErrorCode::UNIMPLEMENTED:
    case ErrorCode::UNAVAILABLE:
      return PHI_UNAVAILABLE;
    default:
      return PHI_FAILED;
  }
}

// Once inlined, GCC 16.2 may look `last_error` up ahead of the handlers, and so lose the exception.
[[gnu::noinline]] phi_status Fail(phi_status status, const char* cause) {
  std::snprintf(last_error, sizeof last_error, "%s", cause);
  return status;
}

}  // namespace

phi_status Guard(FunctionRef<void()> body) noexcept {
  try {
    body();
    return PHI_OK;
  } catch (const Error& error) {
    return Fail(StatusOf(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return Fail(PHI_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return Fail(PHI_FAILED, error.what());
  } catch (...) {
    return Fail(PHI_FAILED, "a kernel threw something that is not a std::exception");
  }
}

}  // namespace phi::inline v1::capi

const char* phi_last_error() { return phi::capi::last_error; }
