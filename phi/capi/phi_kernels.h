// The C ABI. Tensors are DLPack's: the caller owns every one, outputs too, and any strides will do.
// No function throws, prints or keeps a pointer to an argument. Any threads may share a context.
#ifndef PHI_CAPI_PHI_KERNELS_H_
#define PHI_CAPI_PHI_KERNELS_H_

#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>

#include "phi/core/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum phi_status {
  PHI_OK = 0,
  PHI_INVALID_ARGUMENT = 1,
  PHI_INVALID_TYPE = 2,
  PHI_OUT_OF_MEMORY = 3,
  PHI_UNAVAILABLE = 4,  // No such kernel, back end or device.
  PHI_FAILED = 5,
} phi_status;

// The cause of this thread's last failure, valid until its next one. Never null.
PHI_API const char* phi_last_error(void);
PHI_API const char* phi_version(void);

PHI_API phi_status phi_load_plugin(const char* path);

// Zero every options struct first: zero always stands for the default.
typedef struct phi_context_options {
  const char* backend;  // "cpu", which is the default, "onednn" or "gpu".
  int32_t device;
  void* stream;  // GPU calls queue on it, and return without waiting.

  // The host's own threads, for "cpu" and "onednn"; the library then starts none. `parallel_for`
  // calls job(data, i) for each i below `jobs`, in any order, and returns when all are done.
  int32_t num_threads;
  void (*parallel_for)(void* host, int32_t jobs, void (*job)(void* data, int32_t index),
                       void* data);
  // The host's own scratch memory: both or neither. `allocate` returns null on failure.
  void* (*allocate)(void* host, size_t bytes);
  void (*deallocate)(void* host, void* memory);
  void* host;
} phi_context_options;

// Wherever a context is taken, null stands for the library's own, on the input's device.
typedef struct phi_context phi_context;
PHI_API phi_status phi_context_create(const phi_context_options* options, phi_context** context);
PHI_API void phi_context_destroy(phi_context* context);
PHI_API phi_status phi_context_wait(const phi_context* context);

// Axis i of `out` is axis perm[i] of `x`. `perm` has x->ndim values; null reverses the axes.
// Any type that fills whole bytes moves, and `out` may overlap `x`.
PHI_API phi_status phi_transpose(const phi_context* context, const DLTensor* x, const int32_t* perm,
                                 const DLTensor* out);

typedef struct phi_extent {
  char axis;
  int64_t extent;
} phi_extent;

// out = alpha * x + shift + beta * out, from the layout `src` to the layout `dst`.
typedef struct phi_transform_options {
  const char* src;
  const char* dst;
  const double* alpha;  // One value, or one for each channel. With none, 1.
  int32_t num_alpha;
  const double* shift;  // Likewise. With none, 0.
  int32_t num_shift;
  double beta;
  const int32_t* channel_order;
  int32_t num_channel_order;
  const phi_extent* extents;  // The true extents of the axes that `src` blocks.
  int32_t num_extents;
} phi_transform_options;

enum { PHI_MAX_RANK = 64 };

typedef struct phi_shape {
  int32_t ndim;
  int64_t shape[PHI_MAX_RANK];
} phi_shape;

// The functions that give a shape read no data, so their tensors need none.
PHI_API phi_status phi_transform_shape(const DLTensor* x, const phi_transform_options* options,
                                       phi_shape* shape);
// Casts to the type of `out`.
PHI_API phi_status phi_transform(const phi_context* context, const DLTensor* x,
                                 const phi_transform_options* options, const DLTensor* out);

// The arrays are read for each of the 1 to 3 spatial axes that `x` has.
typedef struct phi_conv_options {
  int64_t strides[3];      // 0 is 1.
  int64_t dilations[3];    // 0 is 1.
  int64_t paddings[3][2];  // Before and after.
  int32_t pad_same;        // Ignore `paddings`, and give ceil(input / stride) outputs.
  int64_t groups;          // 0 is 1.
  int32_t channels_last;   // Of `x` and `out`. `w` is always [O, C / groups, ...].
  int32_t flip_kernel;     // A true convolution rather than a cross-correlation.
  const char* algorithm;
} phi_conv_options;

// `options` and `bias` may be null.
PHI_API phi_status phi_conv_shape(const DLTensor* x, const DLTensor* w,
                                  const phi_conv_options* options, phi_shape* shape);
PHI_API phi_status phi_conv(const phi_context* context, const DLTensor* x, const DLTensor* w,
                            const DLTensor* bias, const phi_conv_options* options,
                            const DLTensor* out);

#ifdef __cplusplus
}
#endif

#endif  // PHI_CAPI_PHI_KERNELS_H_
