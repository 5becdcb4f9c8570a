// Sees a tile as matrices to transpose in registers. The source's inner axes are grouped into one
// row, and the destination's into another, so that high rank and small extents still fill vectors.

#include <bit>
#include <cstdlib>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/move/tile.h"
#include "phi/kernels/cpu/move/tiling.h"
#include "phi/kernels/cpu/move/transpose_kernels.h"

namespace phi::inline v1::cpu {
namespace {

using Fit = TransposeKernelInfo::Fit;
using Side = int64_t MoveAxis::*;

// The axes of a dense row, innermost first, as indices into the move.
struct Row {
  AxisVector<int> axes;
  int64_t length = 1;
  uint64_t used = 0;  // One bit for each axis.

  // Adds the axis that continues the row on one side, if there is one. A source row may run
  // backwards.
  bool Extend(const Move& move, Side stride) {
    for (int index = 0; index < move.axes.size(); ++index) {
      if (std::abs(move.axes[index].*stride) != length * move.width) continue;
      axes.push_back(index);
      length *= move.axes[index].extent;
      used |= uint64_t{1} << index;
      return true;
    }
    return false;
  }
};

// One side's rows start where the elements of the other side's row lie, so functions about one
// side's rows take that `other` row.

// How many accesses of `bytes` cover `row`; 0 if it does not fit them.
int64_t Cover(const Move& move, const Row& row, const Row& other, Side stride, int bytes, Fit fit) {
  const int64_t row_bytes = row.length * move.width;
  if (fit == Fit::kShort) return row_bytes < bytes ? 1 : 0;
  if (fit == Fit::kLong) return row_bytes < bytes ? 0 : CeilDiv(row_bytes, bytes);
  const MoveAxis& next = move.axes[other.axes[0]];
  const bool packed = other.axes.size() == 1 && next.*stride == bytes && next.src_stride > 0;
  return row_bytes == bytes && packed ? 1 : 0;
}

// Of `rows` neighbouring rows, how many share a cache set.
int64_t Crowding(const Move& move, const Row& other, Side stride, int64_t rows) {
  int64_t crowding = 1;
  for (int i = 0; i < other.axes.size() && rows > 1; ++i) {
    const MoveAxis& axis = move.axes[other.axes[i]];
    crowding *= RowsPerCacheSet(axis.*stride, std::min(rows, axis.extent));
    rows /= axis.extent;
  }
  return crowding;
}

std::vector<int64_t> RowStarts(const Move& move, const Row& other, int64_t Offsets::* side) {
  AxisVector<MoveAxis> axes;
  for (int i = other.axes.size() - 1; i >= 0; --i) axes.push_back(move.axes[other.axes[i]]);
  // A kernel for short rows still loads a whole block of them.
  const int64_t count = std::max<int64_t>(other.length, kBlockBytes);
  std::vector<int64_t> starts;
  starts.reserve(count);
  for (const Offsets& offsets : ListOffsets(axes)) starts.push_back(offsets.*side);
  starts.resize(count, starts.back());
  return starts;
}

const char* Name(Order order) {
  if (order == Order::kDiagonal) return "diagonals";
  return order == Order::kAlongSource ? "the source" : "the destination";
}

// Calls visit(x, y) for each micro-tile. A diagonal moves a line at a time: `per_line` tiles.
template <typename Visit>
void Walk(Order order, int64_t across, int64_t down, int64_t per_line, const Visit& visit) {
  if (order == Order::kAlongDestination) {
    for (int64_t x = 0; x < across; ++x) {
      for (int64_t y = 0; y < down; ++y) visit(x, y);
    }
    return;
  }
  const int64_t band = order == Order::kDiagonal ? per_line : 1;
  const int64_t bands = CeilDiv(down, band);
  for (int64_t first = 0; first < bands; ++first) {
    for (int64_t x = 0; x < across; ++x) {
      const int64_t top = order == Order::kDiagonal ? (first + x / band) % bands * band : first;
      for (int64_t y = top; y < std::min(top + band, down); ++y) visit(x, y);
    }
  }
}

struct Choice {
  Row src_row;
  Row dst_row;
  const TransposeKernelInfo* kernel = nullptr;
  Order order = Order::kAlongSource;
};

double CyclesPerStep(const TransposeKernelInfo& kernel, int loads, int stores) {
  constexpr double kOverhead = 3;
  const int vectors = std::min(loads, stores);
  const int rounds = std::countr_zero(static_cast<unsigned>(std::max(loads, stores)));
  if (kernel.src_fit == Fit::kPacked || kernel.dst_fit == Fit::kPacked) {
    if (vectors <= 4) return kOverhead + 1.5 * vectors;
    return kOverhead + (1 + vectors % 2) * vectors * (0.5 + 0.4 * (vectors == 8 ? 3 : rounds));
  }
  const double per_access = kernel.src_fit == kernel.dst_fit ? 0.5 : 0.7;
  return kOverhead + per_access * (loads + 1.5 * stores) + 0.25 * vectors * rounds;
}

void Consider(const Move& move, const Row& src, const Row& dst, const TransposeKernelInfo& kernel,
              Choice* choice, double* fewest_cycles) {
  const int64_t steps =
      Cover(move, src, dst, &MoveAxis::src_stride, kernel.load_bytes, kernel.src_fit) *
      Cover(move, dst, src, &MoveAxis::dst_stride, kernel.store_bytes, kernel.dst_fit);
  if (steps == 0) return;
  const int loads = kernel.store_bytes / move.width;
  const int stores = kernel.load_bytes / move.width;
  const int64_t line_rows = kCacheLine / move.width;
  const int64_t src_crowd = Crowding(move, dst, &MoveAxis::src_stride, line_rows);
  const int64_t dst_crowd = Crowding(move, src, &MoveAxis::dst_stride, line_rows);

  // Narrow accesses come back to their lines, and should do so soon. But where destination rows
  // crowd a set, only a few of them may be open at a time.
  Order order = loads < stores ? Order::kAlongDestination : Order::kAlongSource;
  // A diagonal finishes a square of whole lines before it starts the next.
  if (loads == stores && kernel.load_bytes <= kCacheLine / 2 && src_crowd < kCrowdedSet / 2) {
    order = Order::kDiagonal;
  }
  // Short destination rows share lines with their neighbours, and are best finished at once.
  if (dst.length <= 4 * loads && src_crowd < kCrowdedSet) order = Order::kAlongDestination;
  if (loads > stores && dst_crowd >= kCrowdedSet) order = Order::kAlongDestination;
  if (loads == stores && dst_crowd >= kCrowdedSet / 2) order = Order::kDiagonal;

  // Crowded lines evict each other, so each access to them waits for the next level.
  double per_step = CyclesPerStep(kernel, loads, stores);
  if (src_crowd > kCrowdedSet && loads > kCrowdedSet / 2) per_step += 2 * loads;
  if (dst_crowd > kCrowdedSet && stores > kCrowdedSet / 2)
    per_step += (loads > stores ? 1 : 4) * stores;
  const int64_t matrices = move.elements() / (src.length * dst.length);
  const double cycles = matrices * steps * per_step;
  if (cycles > *fewest_cycles) return;
  *fewest_cycles = cycles;
  *choice = {src, dst, &kernel, order};
}

class TransposeTile final : public Tile {
 public:
  TransposeTile(Move move, const Choice& choice)
      : kernel_(*choice.kernel),
        width_(move.width),
        src_length_(choice.src_row.length),
        dst_length_(choice.dst_row.length),
        order_(choice.order) {
    for (const int index : choice.src_row.axes) {
      if (move.axes[index].src_stride < 0) move.Reverse(&move.axes[index]);
    }
    loop_.src_rows = RowStarts(move, choice.dst_row, &Offsets::src);
    loop_.dst_rows = RowStarts(move, choice.src_row, &Offsets::dst);
    loop_.short_row_bytes = std::min(src_length_, dst_length_) * width_;

    AxisVector<MoveAxis> others;
    for (int index = 0; index < move.axes.size(); ++index) {
      if (((choice.src_row.used | choice.dst_row.used) >> index & 1) == 0) {
        others.push_back(move.axes[index]);
      }
    }
    AddSteps(ListOffsets(others, {move.src_offset, move.dst_offset}));
  }

  void Run(const std::byte* src, std::byte* dst, Slice slice) const override {
    kernel_.function(loop_, src, dst, slice);
  }

  std::string Describe() const override {
    return Format(
        "%dx%d transposes of %d-byte elements, with %d-byte loads and %d-byte stores, along %s",
        dst_length_, src_length_, width_, kernel_.load_bytes, kernel_.store_bytes, Name(order_));
  }

 private:
  // The last micro-tile of each row overlaps the one before it, so that no scalar tail is left.
  void AddSteps(std::span<const Offsets> matrices) {
    const int64_t loaded = std::min(kernel_.load_bytes / width_, src_length_);
    const int64_t stored = std::min(kernel_.store_bytes / width_, dst_length_);
    const int64_t across = CeilDiv(src_length_, loaded);
    const int64_t down = CeilDiv(dst_length_, stored);
    if (across == 1 || down == 1) order_ = Order::kAlongSource;  // Every order is the same.
    loop_.last_dst_row = src_length_ - loaded;
    loop_.repeated_rows = across * loaded - src_length_;
    loop_.steps.reserve(matrices.size() * across * down);
    for (const Offsets& matrix : matrices) {
      Walk(order_, across, down, kCacheLine / kernel_.load_bytes, [&](int64_t x, int64_t y) {
        const int64_t column = std::min(x * loaded, src_length_ - loaded);
        const int64_t row = std::min(y * stored, dst_length_ - stored);
        loop_.steps.push_back({{matrix.src + column * width_, matrix.dst + row * width_},
                               static_cast<int32_t>(row),
                               static_cast<int32_t>(column)});
      });
    }
  }

  TransposeKernelInfo kernel_;
  TransposeLoop loop_;
  int64_t width_;
  int64_t src_length_;
  int64_t dst_length_;
  Order order_;
};

}  // namespace

void OfferTransposeTile(const Move& move, const TileHints& hints, TileChoice* best) {
  const std::span<const TransposeKernelInfo> kernels = TransposeKernelsFor(move.width);
  const auto loop_of = [&](const TransposeKernelInfo* kernel) {
    return Loops{1} << (kernel - kernels.data());
  };
  Choice choice;
  double cycles = best->cycles;
  for (Row src; !kernels.empty() && src.Extend(move, &MoveAxis::src_stride);) {
    for (Row dst; dst.Extend(move, &MoveAxis::dst_stride) && (src.used & dst.used) == 0;) {
      for (const auto& kernel : kernels) {
        if ((hints.barred & loop_of(&kernel)) == 0)
          Consider(move, src, dst, kernel, &choice, &cycles);
      }
    }
  }
  if (choice.kernel == nullptr) return;
  choice.order = hints.order.value_or(choice.order);
  *best = {std::make_unique<TransposeTile>(move, choice), cycles, loop_of(choice.kernel)};
}

}  // namespace phi::inline v1::cpu
