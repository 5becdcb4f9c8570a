#include "phi/kernels/onednn/data_layout_transform.h"

#include <algorithm>
#include <cstring>

#include "phi/backends/onednn/onednn_layout.h"
#include "phi/backends/onednn/primitive.h"
#include "phi/infermeta/transpose.h"
#include "phi/kernels/cpu/move/run_move.h"
#include "phi/kernels/onednn/blocked_moves.h"
#include "phi/kernels/onednn/reorder.h"

namespace phi::inline v1::funcs {
namespace {

using onednn::Direction;

// For each axis of a tensor in `layout`, its place in NCHW order.
Permutation AxesOf(DataLayout layout, int rank) {
  Permutation axes;
  for (int axis = 0; axis < rank; ++axis) axes.push_back(axis);
  if (IsChannelsLast(layout) && rank > 2) std::rotate(&axes[1], &axes[2], axes.end());
  return axes;
}

// Undoes Permute.
DDim Unpermute(const DDim& values, const Permutation& perm) {
  DDim original = values;
  for (int axis = 0; axis < perm.size(); ++axis) original[perm[axis]] = values[axis];
  return original;
}

dnnl::memory::desc PlainDesc(DataType dtype, const DDim& dims, const Permutation& memory_order) {
  const dnnl::memory::data_type type = onednn::ToOneDNNDataType(dtype);
  if (dims.empty()) return {{1}, type, dnnl::memory::format_tag::a};
  const std::vector<int> axis(memory_order.begin(), memory_order.end());
  return {vectorize(dims), type, FakeTransposeStrides(vectorize(dims), axis)};
}

dnnl::memory::desc BlockedDesc(DataType dtype, const DDim& dims, int block) {
  using Tag = dnnl::memory::format_tag;
  constexpr Tag kTags[3][3] = {{Tag::aBc4b, Tag::aBcd4b, Tag::aBcde4b},
                               {static_cast<Tag>(dnnl_aBc8b), Tag::aBcd8b, Tag::aBcde8b},
                               {Tag::aBc16b, Tag::aBcd16b, Tag::aBcde16b}};
  PADDLE_ENFORCE((block == 4 || block == 8 || block == 16) && dims.size() >= 3 && dims.size() <= 5,
                 errors::InvalidArgument("channel_block is %d for rank %d: oneDNN has blocks of 4, "
                                         "8 and 16, for ranks 3 to 5",
                                         block, dims.size()));
  return {vectorize(dims), onednn::ToOneDNNDataType(dtype), kTags[block / 8][dims.size() - 3]};
}

// `plain_strides` are in the order of the described tensor's dims.
void Reorder(const OneDNNContext& dev_ctx, const DenseTensor& described, const DDim& plain_strides,
             Direction direction, const void* src, void* dst) {
  if (described.numel() == 0) return;
  const dnnl::memory::desc& desc = OneDNNLayout::Of(described).desc();
  for (const Move& move : onednn::BlockedMoves(desc, plain_strides, direction)) {
    onednn::RunReorder(dev_ctx, move, src, dst);
  }
}

}  // namespace

std::vector<int64_t> FakeTransposeStrides(const std::vector<int64_t>& dims,
                                          const std::vector<int>& axis) {
  const Permutation perm = CheckPermutation(axis, static_cast<int>(dims.size()));
  return vectorize(Unpermute(DenseStrides(Permute(dims, perm)), perm));
}

DenseTensor ToOneDNNLayout(const OneDNNContext& dev_ctx, const DenseTensor& x, int channel_block) {
  dev_ctx.CheckInput("transfer_layout", "x", x);
  if (x.opaque_layout() != nullptr) {
    DenseTensor plain;
    FromOneDNNLayout(dev_ctx, x, DataLayout::ALL_LAYOUT, &plain);
    return ToOneDNNLayout(dev_ctx, plain, channel_block);
  }
  PADDLE_ENFORCE_LE(x.dims().size(), DNNL_MAX_NDIMS,
                    errors::InvalidArgument("oneDNN's layout has at most %d axes, but x has %d",
                                            DNNL_MAX_NDIMS, x.dims().size()));
  const Permutation axes = AxesOf(x.layout(), x.dims().size());
  const DDim dims = Unpermute(x.dims(), axes);
  const bool shares = channel_block == 0 && x.is_contiguous();
  DenseTensor out = shares ? x : DenseTensor(x.dtype(), dims);
  out.Resize(dims);
  OneDNNLayout::Attach(&out,
                       channel_block == 0 ? PlainDesc(x.dtype(), dims, axes)
                                          : BlockedDesc(x.dtype(), dims, channel_block),
                       x.layout());
  if (shares) return out;
  void* dst = dev_ctx.Alloc(&out, x.dtype());
  if (out.span().end > out.nbytes()) std::memset(dst, 0, out.span().end);
  Reorder(dev_ctx, out, Unpermute(x.strides(), axes), Direction::kFromPlain, x.data(), dst);
  return out;
}

void FromOneDNNLayout(const OneDNNContext& dev_ctx, const DenseTensor& x, DataLayout layout,
                      DenseTensor* out) {
  const std::vector<int> identity = IdentityAxes(x.dims().size());
  FromOneDNNLayout(dev_ctx, x, layout, identity, out);
}

void FromOneDNNLayout(const OneDNNContext& dev_ctx, const DenseTensor& x, DataLayout layout,
                      const std::vector<int>& axis, DenseTensor* out) {
  dev_ctx.CheckInput("transpose", "x", x);
  PADDLE_ENFORCE_NOT_NULL(out, errors::InvalidArgument("transpose: out is null"));
  PADDLE_ENFORCE(out->opaque_layout() == nullptr || !out->is_borrowed(),
                 errors::InvalidArgument("transpose: out is borrowed in oneDNN's layout"));
  PADDLE_ENFORCE_NE(
      layout, DataLayout::ONEDNN,
      errors::InvalidArgument("the layout to leave oneDNN's for must be a plain one"));
  if (layout == DataLayout::ALL_LAYOUT) layout = OneDNNLayout::Of(x).user_layout();

  // The axes are mapped, not only the dims rotated: `axis` counts in the user's order.
  const Permutation seen = AxesOf(layout, x.dims().size());
  Permutation perm;
  for (const int given : CheckPermutation(axis, seen.size())) perm.push_back(seen[given]);

  DenseTensor result = *out;
  MetaTensor(&result).SetOutput("transpose", x.dtype(), Permute(x.dims(), perm), layout);
  dev_ctx.Alloc(&result, x.dtype());
  CheckDistinctTargets(Normalize(CopyMove(result, result)));
  // One block may be written before another is read, so an overlap needs the whole result aside.
  DenseTensor target = result.MayOverlap(x) ? DenseTensor(x.dtype(), result.dims()) : result;
  void* dst = dev_ctx.Alloc(&target, x.dtype());
  Reorder(dev_ctx, x, Unpermute(target.strides(), perm), Direction::kToPlain, x.data(), dst);
  if (dst != result.data()) cpu::RunMove(dev_ctx, CopyMove(target, result), dst, result.data());
  *out = result;
}

DataLayout UserLayout(const DenseTensor& x) {
  return x.opaque_layout() != nullptr ? OneDNNLayout::Of(x).user_layout() : x.layout();
}

DDim UserDims(const DenseTensor& x) {
  if (x.opaque_layout() == nullptr) return x.dims();
  return Permute(x.dims(), AxesOf(UserLayout(x), x.dims().size()));
}

}  // namespace phi::inline v1::funcs
