#pragma once

#include <cstdint>

#include "phi/infermeta/conv.h"
#include "phi/kernels/elementwise_kernel.h"

// The vector loops under the float32 kernels. Each runs on the calling thread, and its output may
// be one of its inputs.
namespace phi::inline v1::cpu {

enum class UnaryOp { kSqrt, kErf, kExp, kNegative, kCeil, kFloor };

// A rectangle of an elementwise operation. Strides count elements.
struct Block {
  struct Input {
    const void* data = nullptr;
    int64_t row_stride = 0;
    bool repeats = false;  // One value serves the whole row.
  };

  int64_t rows = 0;
  int64_t columns = 0;
  Input inputs[3];
  void* out = nullptr;
  int64_t out_row_stride = 0;
};

struct Moments {
  float mean;
  float inverse_deviation;
};

struct VectorMath {
  void (*map)(UnaryOp op, const float* x, int64_t size, float* out);
  void (*activate)(const Activation& activation, const float* x, int64_t size, float* out);
  // Any operation but kPow.
  void (*combine)(BinaryOp op, const Block& block);
  // Results below `floor` are raised to it, which makes a ReLU free.
  void (*multiply_add)(const Block& block, float floor);

  // Elementwise over `count` rows of `size` elements. With no rows, the results are 0 and -inf.
  void (*weighted_sum)(const float* const* rows, const float* weights, int64_t count, int64_t size,
                       float* out);
  void (*sum_rows)(const float* const* rows, int64_t count, int64_t size, float scale, float* out);
  void (*maximum)(const float* const* rows, int64_t count, int64_t size, float* out);
  // `scale` times the sums of the columns, or of their squares, of a dense matrix.
  void (*sum_columns)(const float* x, int64_t rows, int64_t columns, bool squares, float scale,
                      float* out);
  float (*sum)(const float* x, int64_t size, bool squares);

  void (*softmax)(const float* x, int64_t size, float* out);
  Moments (*normalize)(const float* x, const float* scale, const float* bias, float epsilon,
                       int64_t size, float* out);
};

// The loops for the best instruction set that the CPU has and PHI_MAX_ISA allows.
const VectorMath& GetVectorMath();

}  // namespace phi::inline v1::cpu
