#pragma once

#include "phi/core/errors.h"

// Each macro takes an error, such as errors::InvalidArgument("..."), built only on failure.
#define PADDLE_THROW(...) throw __VA_ARGS__

#define PADDLE_ENFORCE(condition, ...)       \
  do {                                       \
    if (__builtin_expect(!(condition), 0)) { \
      PADDLE_THROW(__VA_ARGS__);             \
    }                                        \
  } while (false)

#define PADDLE_ENFORCE_EQ(a, b, ...) PADDLE_ENFORCE((a) == (b), __VA_ARGS__)
#define PADDLE_ENFORCE_NE(a, b, ...) PADDLE_ENFORCE((a) != (b), __VA_ARGS__)
#define PADDLE_ENFORCE_LT(a, b, ...) PADDLE_ENFORCE((a) < (b), __VA_ARGS__)
#define PADDLE_ENFORCE_LE(a, b, ...) PADDLE_ENFORCE((a) <= (b), __VA_ARGS__)
#define PADDLE_ENFORCE_GT(a, b, ...) PADDLE_ENFORCE((a) > (b), __VA_ARGS__)
#define PADDLE_ENFORCE_GE(a, b, ...) PADDLE_ENFORCE((a) >= (b), __VA_ARGS__)
#define PADDLE_ENFORCE_NOT_NULL(pointer, ...) PADDLE_ENFORCE((pointer) != nullptr, __VA_ARGS__)
