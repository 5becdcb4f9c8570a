#include "phi/api/transpose.h"

#include "phi/api/dense_call.h"
#include "phi/api/dispatch.h"
#include "phi/core/integer_math.h"
#include "phi/infermeta/transpose.h"
#include "phi/kernels/cpu/move/run_move.h"

namespace phi::inline v1 {
namespace {

using TransposeFunction = void (*)(const DeviceContext&, const DenseTensor&,
                                   const std::vector<int>&, DenseTensor*);
using ContiguousFunction = void (*)(const DeviceContext&, const DenseTensor&, DenseTensor*);

// `moved` is the permutation that the kernel carries out, which for a gradient is not `perm`.
void RunPermuting(const char* name, const DeviceContext& dev_ctx, const DenseTensor& x,
                  const std::vector<int>& perm, const std::vector<int>& moved, DenseTensor* out) {
  dev_ctx.CheckInput(name, "x", x);
  PADDLE_ENFORCE_NOT_NULL(out, errors::InvalidArgument("%s: out is null", name));
  const Kernel& kernel = SelectKernel(name, dev_ctx, x);
  const auto run = kernel.GetVariadicKernelFn<TransposeFunction>();
  if (kernel.accepts_views()) return run(dev_ctx, x, perm, out);
  RunOnDenseTensors(
      dev_ctx, x, out, [&](MetaTensor* meta) { TransposeInferMeta(x, moved, meta); },
      [&](const DenseTensor& dense, DenseTensor* result) { run(dev_ctx, dense, perm, result); });
}

}  // namespace

DenseTensor Transpose(const DenseTensor& x, const std::vector<int>& perm) {
  DenseTensor out;
  Transpose(DefaultContextFor(x), x, perm, &out);
  return out;
}

void Transpose(const DeviceContext& dev_ctx, const DenseTensor& x, const std::vector<int>& perm,
               DenseTensor* out) {
  RunPermuting("transpose", dev_ctx, x, perm, perm, out);
}

DenseTensor TransposeGrad(const DenseTensor& out_grad, const std::vector<int>& perm) {
  DenseTensor x_grad;
  TransposeGrad(DefaultContextFor(out_grad), out_grad, perm, &x_grad);
  return x_grad;
}

void TransposeGrad(const DeviceContext& dev_ctx, const DenseTensor& out_grad,
                   const std::vector<int>& perm, DenseTensor* x_grad) {
  const std::vector<int> inverse =
      InversePermutation(CheckPermutation(perm, out_grad.dims().size()));
  RunPermuting("transpose_grad", dev_ctx, out_grad, perm, inverse, x_grad);
}

DenseTensor Contiguous(const DenseTensor& x) { return Contiguous(DefaultContextFor(x), x); }

DenseTensor Contiguous(const DeviceContext& dev_ctx, const DenseTensor& x) {
  if (x.is_contiguous()) return x;
  DenseTensor out;
  Copy(dev_ctx, x, &out);
  return out;
}

void Copy(const DeviceContext& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  dev_ctx.CheckInput("contiguous", "x", x);
  SelectKernel("contiguous", dev_ctx, x).GetVariadicKernelFn<ContiguousFunction>()(dev_ctx, x, out);
}

std::string ExplainTranspose(const DDim& dims, const std::vector<int>& perm, int64_t item_size) {
  const DenseTensor items(DataType::UINT8, dims);
  DenseTensor result;
  MetaTensor result_meta(&result);
  const Permutation checked = TransposeInferMeta(items, perm, &result_meta);
  PADDLE_ENFORCE_GE(item_size, 0,
                    errors::InvalidArgument("the item size %d is negative", item_size));
  const int64_t bytes = CheckedMul(items.numel(), item_size, "the tensor's size in bytes");

  Move move = TransposeMove(items, checked, result);
  move.width *= item_size;
  for (MoveAxis& axis : move.axes) {
    axis.src_stride *= item_size;
    axis.dst_stride *= item_size;
  }
  return Format("transpose: %s by %s -> %s, %d bytes\n%s", dims, checked, result.dims(), bytes,
                cpu::ExplainMove(CPUContext(), move));
}

}  // namespace phi::inline v1
