// Sees a tile as matrices to transpose in registers. The source's inner axes are grouped into one
// row, and the destination's into another, so that high rank and small extents still fill vectors.

#include <bit>
#include <cstdlib>

#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/move/tile.h"
#include "phi/kernels/cpu/move/transpose_kernels.h"

namespace phi::inline v1::cpu {
namespace {

using ShortRows = TransposeKernelInfo::ShortRows;

// The axes of a dense row, innermost first, as indices into the move.
struct Row {
  AxisVector<int> axes;
  int64_t length = 1;
  uint64_t used = 0;  // One bit for each axis.

  // Adds the axis that continues the row on one side, if there is one. A source row may run
  // backwards.
  bool Extend(const Move& move, int64_t MoveAxis::* stride) {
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

struct Choice {
  Row src_row;
  Row dst_row;
  const TransposeKernelInfo* kernel = nullptr;
};

double CyclesPerStep(const TransposeKernelInfo& kernel, int64_t width) {
  const int loads = kernel.store_bytes / width;
  const int stores = kernel.load_bytes / width;
  const int widest = std::max(kernel.load_bytes, kernel.store_bytes);
  const int vectors = loads * kernel.load_bytes / widest;
  const int rounds = std::countr_zero(static_cast<unsigned>(widest / width));
  const double per_access = kernel.short_rows == ShortRows::kNone ? 0.5 : 0.7;
  return 3 + per_access * (loads + 1.5 * stores) + 0.25 * vectors * rounds;
}

// How many micro-tiles cover a row; 0 if the kernel cannot take it.
int64_t Cover(int64_t row_bytes, int piece_bytes, bool takes_short_rows) {
  return (row_bytes < piece_bytes) == takes_short_rows ? CeilDiv(row_bytes, piece_bytes) : 0;
}

// Where the elements of `row` go on the other side, which is where the other side's rows start.
std::vector<int64_t> RowStarts(const Move& move, const Row& row, int64_t Offsets::* side) {
  AxisVector<MoveAxis> axes;
  for (int i = row.axes.size() - 1; i >= 0; --i) axes.push_back(move.axes[row.axes[i]]);
  std::vector<int64_t> starts;
  starts.reserve(std::max<int64_t>(row.length, kBlockBytes));
  for (const Offsets& offsets : ListOffsets(axes)) starts.push_back(offsets.*side);
  // A kernel for short rows still loads a whole block of them.
  starts.resize(starts.capacity(), starts.back());
  return starts;
}

class TransposeTile final : public Tile {
 public:
  TransposeTile(Move move, const Choice& choice) : kernel_(*choice.kernel), width_(move.width) {
    for (const int index : choice.src_row.axes) {
      if (move.axes[index].src_stride < 0) move.Reverse(&move.axes[index]);
    }
    loop_.src_rows = RowStarts(move, choice.dst_row, &Offsets::src);
    loop_.dst_rows = RowStarts(move, choice.src_row, &Offsets::dst);
    src_length_ = choice.src_row.length;
    dst_length_ = choice.dst_row.length;
    loop_.short_row_bytes = std::min(src_length_, dst_length_) * width_;

    AxisVector<MoveAxis> others;
    for (int index = 0; index < move.axes.size(); ++index) {
      if (((choice.src_row.used | choice.dst_row.used) >> index & 1) == 0) {
        others.push_back(move.axes[index]);
      }
    }
    for (const Offsets& matrix : ListOffsets(others, {move.src_offset, move.dst_offset})) {
      AddSteps(matrix);
    }
  }

  void Run(const std::byte* src, std::byte* dst, Lookahead ahead) const override {
    kernel_.function(loop_, src, dst, ahead);
  }

  std::string Describe() const override {
    return Format("%dx%d transposes of %d-byte elements, with %d-byte loads and %d-byte stores",
                  dst_length_, src_length_, width_, kernel_.load_bytes, kernel_.store_bytes);
  }

 private:
  // The last micro-tile of each row overlaps the one before it, so that no scalar tail is left.
  void AddSteps(const Offsets& matrix) {
    const int64_t loaded = std::min(kernel_.load_bytes / width_, src_length_);
    const int64_t stored = std::min(kernel_.store_bytes / width_, dst_length_);
    const int64_t across = CeilDiv(src_length_, loaded);
    const int64_t down = CeilDiv(dst_length_, stored);
    // The side with the narrower accesses comes back to its cache lines, and so must do it soon.
    const bool along_source = kernel_.load_bytes < kernel_.store_bytes;
    for (int64_t outer = 0; outer < (along_source ? down : across); ++outer) {
      for (int64_t inner = 0; inner < (along_source ? across : down); ++inner) {
        const int64_t column =
            std::min((along_source ? inner : outer) * loaded, src_length_ - loaded);
        const int64_t row = std::min((along_source ? outer : inner) * stored, dst_length_ - stored);
        loop_.steps.push_back({{matrix.src + column * width_, matrix.dst + row * width_},
                               static_cast<int32_t>(row),
                               static_cast<int32_t>(column)});
      }
    }
  }

  TransposeKernelInfo kernel_;
  TransposeLoop loop_;
  int64_t width_;
  int64_t src_length_;
  int64_t dst_length_;
};

}  // namespace

void OfferTransposeTile(const Move& move, TileChoice* best) {
  const std::span<const TransposeKernelInfo> kernels = TransposeKernelsFor(move.width);
  Choice choice;
  double fewest = best->cycles;
  for (Row src; !kernels.empty() && src.Extend(move, &MoveAxis::src_stride);) {
    for (Row dst; dst.Extend(move, &MoveAxis::dst_stride) && (src.used & dst.used) == 0;) {
      const int64_t matrices = move.elements() / (src.length * dst.length);
      for (const TransposeKernelInfo& kernel : kernels) {
        const int64_t steps = matrices *
                              Cover(src.length * move.width, kernel.load_bytes,
                                    kernel.short_rows == ShortRows::kSource) *
                              Cover(dst.length * move.width, kernel.store_bytes,
                                    kernel.short_rows == ShortRows::kDestination);
        const double cycles = steps * CyclesPerStep(kernel, move.width);
        if (steps == 0 || cycles > fewest) continue;
        choice = {src, dst, &kernel};
        fewest = cycles;
      }
    }
  }
  if (choice.kernel != nullptr) *best = {std::make_unique<TransposeTile>(move, choice), fewest};
}

}  // namespace phi::inline v1::cpu
