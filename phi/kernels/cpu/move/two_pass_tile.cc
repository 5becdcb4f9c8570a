// Where small axes from far apart end up side by side, every loop wastes most of its lanes. Two
// passes through a buffer can each use them all: one brings the small axes together, and the other
// then moves them as one wide element.

#include "phi/kernels/cpu/move/tile.h"
#include "phi/kernels/cpu/move/tiling.h"

namespace phi::inline v1::cpu {
namespace {

constexpr int64_t kBufferBytes = 48 << 10;  // On the stack.
constexpr int64_t kWidestGroup = 64;
// One pass slower than this is worth the time that it takes to plan more.
constexpr double kSlowCyclesPerByte = 0.11;

class TwoPassTile final : public Tile {
 public:
  TwoPassTile(std::unique_ptr<const Tile> first, std::unique_ptr<const Tile> second)
      : first_(std::move(first)), second_(std::move(second)) {}

  void Run(const std::byte* src, std::byte* dst, Slice slice) const override {
    if (slice.index > 0) return;  // The buffer does not outlive a slice, so the first does it all.
    alignas(64) std::byte buffer[kBufferBytes];
    first_->Run(src, buffer, {});
    second_->Run(buffer, dst, {});
  }

  std::string Describe() const override {
    return Format("%s; then %s", first_->Describe(), second_->Describe());
  }

 private:
  std::unique_ptr<const Tile> first_;
  std::unique_ptr<const Tile> second_;
};

// ThroughBuffer lays the axes out as the move lists them; `order` lists them innermost first.
BufferedMove ThroughBufferInOrder(const Move& move, const AxisVector<int>& order) {
  Move listed = move;
  for (int i = 0; i < order.size(); ++i) listed.axes[order.size() - 1 - i] = move.axes[order[i]];
  return ThroughBuffer(listed);
}

// Tries buffers whose innermost axes are the first few of `group`, and whose others follow `rest`.
void OfferBuffers(const Move& move, const AxisVector<int>& group, const AxisVector<int>& rest,
                  TileChoice* best) {
  int64_t group_bytes = move.width;
  for (const int* end = group.begin(); end != group.end();) {
    group_bytes *= move.axes[*end++].extent;
    if (group_bytes > kWidestGroup) return;
    AxisVector<int> order(group.begin(), end);
    for (const int axis : rest) {
      if (std::find(group.begin(), end, axis) == end) order.push_back(axis);
    }
    const BufferedMove halves = ThroughBufferInOrder(move, order);
    TileChoice first = CompileOnePass(halves.into_buffer);
    if (first.cycles >= best->cycles) continue;
    TileChoice second = CompileOnePass(halves.out_of_buffer);
    const double cycles = first.cycles + second.cycles;
    if (cycles >= best->cycles) continue;
    *best = {std::make_unique<TwoPassTile>(std::move(first.tile), std::move(second.tile)), cycles,
             kTwoPassLoop};
  }
}

}  // namespace

void OfferTwoPassTile(const Move& move, TileChoice* best) {
  if (move.bytes() > kBufferBytes || best->cycles < kSlowCyclesPerByte * move.bytes()) return;
  OfferBuffers(move, DestinationOrder(move), SourceOrder(move), best);
  OfferBuffers(move, SourceOrder(move), DestinationOrder(move), best);
}

}  // namespace phi::inline v1::cpu
