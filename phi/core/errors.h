#pragma once

#include <initializer_list>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "phi/core/export.h"

// The inline namespace keeps every symbol distinct from PaddlePaddle's own `phi::`.
namespace phi::inline v1 {

namespace detail {

// A reference to anything that streams, so that formatting is compiled once.
struct Printable {
  template <typename T>
  Printable(const T& object)
      : value(&object), print([](std::ostream& os, const void* pointer) {
          os << *static_cast<const T*>(pointer);
        }) {}

  const void* value;
  void (*print)(std::ostream&, const void*);
};

PHI_API std::string Format(std::string_view format, std::initializer_list<Printable> args);

}  // namespace detail

// Replaces each printf-style placeholder (%s, %d, %lld, ...) with the next argument, streamed.
template <typename... Args>
std::string Format(std::string_view format, const Args&... args) {
  return detail::Format(format, {detail::Printable(args)...});
}

enum class ErrorCode {
  INVALID_ARGUMENT,
  INVALID_TYPE,
  NOT_FOUND,
  OUT_OF_RANGE,
  ALREADY_EXISTS,
  RESOURCE_EXHAUSTED,
  PRECONDITION_NOT_MET,
  UNIMPLEMENTED,
  UNAVAILABLE,
  EXTERNAL,
};

// The base of every error that the library throws. what() is one line that names the cause.
class PHI_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

template <ErrorCode kCode>
class PHI_API TypedError : public Error {
 public:
  template <typename... Args>
  explicit TypedError(std::string_view format, const Args&... args)
      : Error(kCode, Format(format, args...)) {}
};

namespace errors {
using InvalidArgument = TypedError<ErrorCode::INVALID_ARGUMENT>;
using InvalidType = TypedError<ErrorCode::INVALID_TYPE>;
using NotFound = TypedError<ErrorCode::NOT_FOUND>;
using OutOfRange = TypedError<ErrorCode::OUT_OF_RANGE>;
using AlreadyExists = TypedError<ErrorCode::ALREADY_EXISTS>;
using ResourceExhausted = TypedError<ErrorCode::RESOURCE_EXHAUSTED>;
using PreconditionNotMet = TypedError<ErrorCode::PRECONDITION_NOT_MET>;
using Unimplemented = TypedError<ErrorCode::UNIMPLEMENTED>;
using Unavailable = TypedError<ErrorCode::UNAVAILABLE>;
using External = TypedError<ErrorCode::EXTERNAL>;
}  // namespace errors

// PaddlePaddle's kernels spell these `common::errors::...` and `enforce::EnforceNotMet`.
namespace common {
namespace errors = ::phi::errors;
}
namespace enforce {
using EnforceNotMet = Error;
}

}  // namespace phi::inline v1
