#include "phi/kernels/cpu/move/run_move.h"

#include <cstring>

namespace phi::inline v1::cpu {

class MovePlan {
 public:
  explicit MovePlan(const Move& move) : move_(Normalize(move)) { CheckDistinctTargets(move_); }

  void Run(const void* src, void* dst) const {
    if (move_.width == 0) return;
    Walk(0, static_cast<const std::byte*>(src) + move_.src_offset,
         static_cast<std::byte*>(dst) + move_.dst_offset);
  }

 private:
  void Walk(int depth, const std::byte* src, std::byte* dst) const {
    if (depth == move_.axes.size()) return static_cast<void>(std::memcpy(dst, src, move_.width));
    const MoveAxis& axis = move_.axes[depth];
    for (int64_t i = 0; i < axis.extent; ++i) {
      Walk(depth + 1, src + i * axis.src_stride, dst + i * axis.dst_stride);
    }
  }

  Move move_;
};

void RunMove(const CPUContext& dev_ctx, const Move& move, const void* src, void* dst) {
  const MovePlan plan(move);
  if (!SpansOverlap(move, src, dst)) return plan.Run(src, dst);
  const BufferedMove halves = ThroughBuffer(Normalize(move));
  const std::shared_ptr<void> buffer = dev_ctx.AllocBytes(move.bytes());
  RunMove(dev_ctx, halves.into_buffer, src, buffer.get());
  RunMove(dev_ctx, halves.out_of_buffer, buffer.get(), dst);
}

std::string ExplainMove(const CPUContext& /*dev_ctx*/, const Move& move) {
  return Format("move: %s\nplan: element by element\n", Normalize(move));
}

TileMove::TileMove(const Move& move) : plan_(std::make_shared<MovePlan>(move)) {}

void TileMove::operator()(const void* src, void* dst) const { plan_->Run(src, dst); }

}  // namespace phi::inline v1::cpu
