#include "phi/kernels/cpu/inplace/cuts.h"

#include <algorithm>
#include <array>
#include <utility>

namespace phi::inline v1::cpu {
namespace {

// The orders that the tensor is in, one after another.
enum Stage { kSource, kGathered, kCycled, kResult };

// An axis, or one of the two that a cut makes of it.
struct Part {
  int64_t extent;
  std::array<int64_t, 4> strides;  // By Stage.
  bool in_src_chunk;
  bool in_dst_chunk;

  bool InPiece() const { return in_src_chunk && in_dst_chunk; }
};

using Parts = AxisVector<Part>;

// Of the blocks above half of `most`, the largest that leaves the least over.
int64_t EvenBlock(int64_t extent, int64_t most) {
  int64_t best = most;
  for (int64_t block = most; 2 * block > most && extent % best != 0;) {
    if (extent % block < extent % best) best = block;
    block = extent / (extent / block + 1);
  }
  return best;
}

// Takes the indices past the last whole block out of `body`.
void Peel(const Cut& cut, Move* body, std::vector<Move>* peeled) {
  MoveAxis& axis = body->axes[cut.axis];
  const int64_t left_over = axis.extent % cut.block;
  if (left_over == 0) return;
  axis.extent -= left_over;
  Move& rest = peeled->emplace_back(*body);
  rest.axes[cut.axis].extent = left_over;
  rest.src_offset = axis.extent * axis.src_stride;
  rest.dst_offset = axis.extent * axis.dst_stride;
}

Parts Split(const Move& body, const Cut& src_cut, const Cut& dst_cut) {
  const int64_t src_end = body.axes[src_cut.axis].src_stride * src_cut.block;
  const int64_t dst_end = body.axes[dst_cut.axis].dst_stride * dst_cut.block;
  Parts parts;
  for (int index = 0; index < body.axes.size(); ++index) {
    const MoveAxis& axis = body.axes[index];
    const auto add = [&](int64_t extent, int64_t step) {
      const int64_t src = axis.src_stride * step;
      const int64_t dst = axis.dst_stride * step;
      if (extent > 1) parts.push_back({extent, {src, 0, 0, dst}, src < src_end, dst < dst_end});
    };
    int64_t block = index == src_cut.axis ? src_cut.block : 1;
    if (index == dst_cut.axis) block = dst_cut.block;
    add(axis.extent / block, block);
    add(block, 1);
  }
  return parts;
}

void SortInnermostFirst(Stage stage, Parts* parts) {
  std::ranges::sort(*parts, {}, [stage](const Part& part) { return part.strides[stage]; });
}

// Gives both middle stages dense strides: the piece, in the order that it has at `piece_order`,
// and around it the other parts, as they are in the source or the result.
void LayOutMiddleStages(int64_t width, Stage piece_order, Parts* parts) {
  SortInnermostFirst(piece_order, parts);
  int64_t piece_bytes = width;
  for (Part& part : *parts) {
    if (!part.InPiece()) continue;
    part.strides[kGathered] = part.strides[kCycled] = piece_bytes;
    piece_bytes *= part.extent;
  }
  for (const auto& [stage, like] : {std::pair(kGathered, kSource), std::pair(kCycled, kResult)}) {
    SortInnermostFirst(like, parts);
    int64_t stride = piece_bytes;
    for (Part& part : *parts) {
      if (part.InPiece()) continue;
      part.strides[stage] = stride;
      stride *= part.extent;
    }
  }
}

bool Differ(const Parts& parts, Stage a, Stage b) {
  return std::ranges::any_of(parts,
                             [=](const Part& part) { return part.strides[a] != part.strides[b]; });
}

// The pass from a stage to the next, with the parts that are `in_chunk` apart from the others.
std::optional<ChunkSteps> PassFrom(Stage from, Parts parts, int64_t width, bool Part::* in_chunk) {
  const auto to = static_cast<Stage>(from + 1);
  if (!Differ(parts, from, to)) return std::nullopt;
  SortInnermostFirst(from, &parts);
  ChunkSteps pass;
  pass.chunk.width = width;
  for (int index = parts.size() - 1; index >= 0; --index) {
    const Part& part = parts[index];
    Move& move = part.*in_chunk ? pass.chunk : pass.starts;
    move.axes.push_back({part.extent, part.strides[from], part.strides[to]});
  }
  return pass;
}

}  // namespace

std::vector<Cut> ListCuts(const Move& normal, int64_t MoveAxis::* stride,
                          const InPlaceLimits& limits) {
  const int64_t smallest = std::max<int64_t>(limits.cached_chunk_bytes / 4, 1);
  std::vector<Cut> cuts;
  for (int index = 0; index < normal.axes.size(); ++index) {
    const int64_t extent = normal.axes[index].extent;
    const int64_t step = normal.axes[index].*stride;
    const auto offer = [&](int64_t block) {
      if (!std::ranges::contains(cuts, Cut{index, block})) cuts.push_back({index, block});
    };
    // Chunks of one element need no buffer, however wide it is.
    if (step == normal.width || (step <= limits.scratch_bytes && step * extent > smallest))
      offer(1);
    if (step * extent == normal.bytes() && normal.bytes() <= limits.scratch_bytes) offer(extent);
    const auto offer_within = [&](int64_t bytes) {
      if (bytes >= step && bytes / step < extent) offer(EvenBlock(extent, bytes / step));
    };
    for (int64_t bytes = smallest; bytes < limits.scratch_bytes; bytes *= 2) offer_within(bytes);
    offer_within(limits.scratch_bytes / limits.threads);
  }
  return cuts;
}

InPlaceSteps StepsForCuts(const Move& normal, Cut src_cut, Cut dst_cut) {
  if (src_cut.axis == dst_cut.axis) {
    src_cut.block = dst_cut.block = std::min(src_cut.block, dst_cut.block);
  }
  InPlaceSteps steps;
  Move body = normal;
  Peel(src_cut, &body, &steps.peeled);
  Peel(dst_cut, &body, &steps.peeled);

  // A piece keeps the source's order where that spares the gather, and else takes the result's.
  Parts parts = Split(body, src_cut, dst_cut);
  LayOutMiddleStages(normal.width, kSource, &parts);
  if (Differ(parts, kSource, kGathered)) LayOutMiddleStages(normal.width, kResult, &parts);

  steps.gather = PassFrom(kSource, parts, normal.width, &Part::in_src_chunk);
  steps.scatter = PassFrom(kCycled, parts, normal.width, &Part::in_dst_chunk);
  Move cycles;
  cycles.width = normal.width;
  for (const Part& part : parts) {
    cycles.axes.push_back({part.extent, part.strides[kGathered], part.strides[kCycled]});
  }
  if (Differ(parts, kGathered, kCycled)) steps.cycles = Normalize(cycles);
  return steps;
}

}  // namespace phi::inline v1::cpu
