#include "phi/api/repeat.h"

#include <utility>

#include "phi/api/dispatch.h"
#include "phi/kernels/cpu/convert/run_transform.h"

namespace phi::inline v1 {
namespace {

int64_t Generation() { return KernelFactory::Instance().generation(); }

ByteRange RangeOf(const Items& items) {
  Move move;
  move.width = items.item_size;
  for (int axis = 0; axis < items.dims.size(); ++axis) {
    move.axes.push_back({items.dims[axis], items.strides[axis], 0});
  }
  return move.SourceRange();
}

bool CanRepeat(std::string_view name, const DeviceContext& dev_ctx, const Items& x,
               const Items& out) {
  return x.IsTyped() && out.IsTyped() && x.nbytes() > 0 && UsesOwnCPUKernel(name, dev_ctx, x.dtype);
}

}  // namespace

Repeat::Repeat(const DeviceContext& dev_ctx, const Items& x, const Items& out, int64_t generation,
               cpu::KeptCall call)
    : dev_ctx_(&ContextCast<CPUContext>(dev_ctx)),
      read_(RangeOf(x)),
      written_(RangeOf(out)),
      generation_(generation),
      call_(std::move(call)) {}

std::optional<Repeat> Repeat::OfTranspose(const DeviceContext& dev_ctx, const Items& x,
                                          std::span<const int> perm, const Items& out) {
  const int64_t generation = Generation();
  if (!CanRepeat("transpose", dev_ctx, x, out)) return std::nullopt;
  const Move move =
      TransposeMove(x.AsTensor(), CheckPermutation(perm, x.dims.size()), out.AsTensor());
  return Repeat(dev_ctx, x, out, generation, cpu::KeepMove(ContextCast<CPUContext>(dev_ctx), move));
}

std::optional<Repeat> Repeat::OfRearrange(const DeviceContext& dev_ctx, const Items& x,
                                          const RearrangeSpec& spec, const Items& out) {
  if (x.nbytes() == 0) return std::nullopt;
  return OfTranspose(dev_ctx, SplitItems(x, spec.x), spec.perm, SplitItems(out, spec.out));
}

std::optional<Repeat> Repeat::OfTransform(const DeviceContext& dev_ctx, const Items& x,
                                          const TransformOptions& options, const Items& out) {
  const int64_t generation = Generation();
  if (!CanRepeat("transform", dev_ctx, x, out)) return std::nullopt;
  DenseTensor target = out.AsTensor();
  MetaTensor meta(&target);
  const BoundTransform transform{TransformInferMeta(x.AsTensor(), options, &meta), x.AsTensor(),
                                 target};
  cpu::KeptCall call = cpu::KeepTransform(ContextCast<CPUContext>(dev_ctx), transform);
  if (call == nullptr) return std::nullopt;
  return Repeat(dev_ctx, x, out, generation, std::move(call));
}

bool Repeat::IsCurrent() const { return generation_ == Generation(); }

}  // namespace phi::inline v1
