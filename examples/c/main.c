// Usage: transpose_in_c [BACKEND]
#include <stdio.h>

#include "phi/capi/phi_kernels.h"

static DLTensor matrix(float* data, int64_t* shape) {
  const DLTensor tensor = {
      .data = data, .device = {kDLCPU, 0}, .ndim = 2, .dtype = {kDLFloat, 32, 1}, .shape = shape};
  return tensor;
}

int main(int argc, char** argv) {
  float values[] = {1, 2, 3, 4, 5, 6}, result[6];
  int64_t shape[] = {2, 3}, result_shape[] = {3, 2};
  const DLTensor x = matrix(values, shape), out = matrix(result, result_shape);

  const phi_context_options options = {.backend = argc > 1 ? argv[1] : "cpu"};
  phi_context* context = NULL;
  phi_status status = phi_context_create(&options, &context);
  if (status == PHI_OK) status = phi_transpose(context, &x, (const int32_t[]){1, 0}, &out);
  phi_context_destroy(context);
  if (status != PHI_OK) {
    fprintf(stderr, "%s\n", phi_last_error());
    return 1;
  }
  for (int i = 0; i < 6; ++i) printf("%g%c", result[i], i < 5 ? ' ' : '\n');
  return 0;
}
