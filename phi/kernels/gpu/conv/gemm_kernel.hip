// Convolution as a matrix product whose left matrix, the windows, is never written out.
//
// The sum runs over taps and, within a tap, over channels in quads of four. A block computes a
// square of rows by outputs. It stages kDepth terms of both matrices at a time in shared memory, as
// floats, and loads the next ones into registers while it multiplies. Each thread holds a 4 x 4
// piece of each 64 x 64 part of the square, so that lanes read neighbouring quads.

#include "phi/kernels/gpu/conv/window.h"

namespace phi::inline v1::gpu {

constexpr uint32_t kDepth = 16;
constexpr uint32_t kPart = 64;
constexpr uint32_t kPartPitch = kPart + 1;  // Odd, so that rows and columns both spread over banks.
constexpr uint32_t kGemmSharedBytes = kPart * kPartPitch * sizeof(float);

template <typename T>
struct alignas(4 * sizeof(T)) Quad {
  T at[4];
};

// Up to four elements, `stride` apart; zeros follow.
template <typename Bits>
PHI_DEVICE Quad<Bits> LoadQuad(const std::byte* array, int64_t index, int64_t stride, int count,
                               bool at_once) {
  if (at_once && count > 0) return LoadGlobal<Quad<Bits>>(array + index * sizeof(Bits));
  Quad<Bits> quad{};
  PHI_UNROLL
  for (int i = 0; i < 4; ++i) {
    if (i < count) quad.at[i] = LoadGlobal<Bits>(array + (index + i * stride) * sizeof(Bits));
  }
  return quad;
}

struct Square {
  uint32_t group;
  uint32_t row;
  uint32_t column;  // Within the group.
};

// One thread's share of the kDepth terms on their way to shared memory.
template <typename Bits, int kParts>
class Stage {
 public:
  static constexpr uint32_t kSize = kParts * kPart;

  PHI_DEVICE Stage(const ConvArguments& args, const Square& square)
      : square_(square), window_(args, square.row + Row(), square.group) {}

  PHI_DEVICE void Load(const ConvArguments& args, uint32_t first_quad) {
    const uint32_t column = square_.column + Column();
    PHI_UNROLL
    for (int i = 0; i < kParts; ++i) {
      Term term = TermOf(args, 4 * first_quad + WindowTerm(i));
      const int64_t first = window_.Locate(args, term.tap);
      const bool is_there = first >= 0 && term.is_real && square_.row + Row() < args.rows;
      windows_[i] = LoadQuad<Bits>(
          args.x, first + term.channel * args.x_channel_stride, args.x_channel_stride,
          is_there ? args.group_inputs - term.channel : 0, args.x_in_quads);

      term = TermOf(args, 4 * first_quad + FilterTerm(i));
      const int64_t line =
          int64_t{term.tap * args.group_inputs + term.channel} * args.outputs.value;
      const int columns = term.is_real ? static_cast<int>(args.group_outputs.value - column) : 0;
      filters_[i] =
          LoadQuad<Bits>(args.filter, line + square_.group * args.group_outputs.value + column, 1,
                         columns, args.filter_in_quads);
    }
  }

  PHI_DEVICE void Store(NumberType type) const {
    PHI_UNROLL
    for (int i = 0; i < kParts; ++i) {
      Quad<float> filters;
      PHI_UNROLL
      for (int j = 0; j < 4; ++j) {
        StoreShared(WindowAt(WindowTerm(i) + j, Row()), Decode<float>(type, windows_[i].at[j]));
        filters.at[j] = Decode<float>(type, filters_[i].at[j]);
      }
      StoreShared(FilterAt(FilterTerm(i), Column()), filters);
    }
  }

  // Offsets in shared memory.
  static PHI_DEVICE uint32_t WindowAt(uint32_t term, uint32_t row) {
    return (term * kSize + row) * uint32_t{sizeof(float)};
  }
  static PHI_DEVICE uint32_t FilterAt(uint32_t term, uint32_t column) {
    return WindowAt(kDepth + term, column);
  }

 private:
  struct Term {
    uint32_t tap;
    uint32_t channel;
    bool is_real;
  };

  static PHI_DEVICE Term TermOf(const ConvArguments& args, uint32_t term) {
    const uint32_t tap = args.input_quads.Divide(term / 4);
    const uint32_t channel = term - 4 * tap * args.input_quads.value;
    return {tap, channel, tap < args.taps && channel < args.group_inputs};
  }

  static PHI_DEVICE uint32_t Row() { return threadIdx.x % kSize; }
  static PHI_DEVICE uint32_t WindowTerm(int i) { return 4 * (threadIdx.x / kSize * kParts + i); }
  static PHI_DEVICE uint32_t Column() { return 4 * threadIdx.x % kSize; }
  static PHI_DEVICE uint32_t FilterTerm(int i) { return 4 * threadIdx.x / kSize * kParts + i; }

  Square square_;
  Window window_;
  Quad<Bits> windows_[kParts];
  Quad<Bits> filters_[kParts];
};

// Where this thread's piece lies in a part.
PHI_DEVICE uint32_t PieceRow() { return threadIdx.x / (kPart / 4) * 4; }
PHI_DEVICE uint32_t PieceColumn() { return threadIdx.x % (kPart / 4) * 4; }

template <typename Staged, int kCount>
PHI_DEVICE void MultiplyStaged(float (&sums)[kCount][kCount]) {
  PHI_UNROLL
  for (uint32_t term = 0; term < kDepth; ++term) {
    Quad<float> windows[kCount / 4];
    Quad<float> filters[kCount / 4];
    PHI_UNROLL
    for (int part = 0; part < kCount / 4; ++part) {
      windows[part] = LoadShared<Quad<float>>(Staged::WindowAt(term, part * kPart + PieceRow()));
      filters[part] = LoadShared<Quad<float>>(Staged::FilterAt(term, part * kPart + PieceColumn()));
    }
    PHI_UNROLL
    for (int i = 0; i < kCount; ++i) {
      PHI_UNROLL
      for (int j = 0; j < kCount; ++j) {
        sums[i][j] += windows[i / 4].at[i % 4] * filters[j / 4].at[j % 4];
      }
    }
  }
}

// Finishes a part from shared memory, with lanes along whichever axis is inner in `out`.
template <typename Bits>
PHI_DEVICE void StorePart(const ConvArguments& args, const Square& part) {
  PHI_NO_UNROLL
  for (uint32_t item = threadIdx.x; item < kPart * kPart; item += kBlockThreads) {
    const uint32_t row = args.channels_last ? item / kPart : item % kPart;
    const uint32_t column = args.channels_last ? item % kPart : item / kPart;
    if (part.row + row >= args.rows || part.column + column >= args.group_outputs.value) continue;
    StoreResult<Bits>(args, part.row + row,
                      part.group * args.group_outputs.value + part.column + column,
                      LoadShared<float>((row * kPartPitch + column) * sizeof(float)));
  }
}

template <typename Bits, int kParts>
PHI_KERNEL(kParts == 1 ? 3 : 1)
GemmConv(PHI_KERNEL_ARGUMENT ConvArguments given) {
  const ConvArguments& args = InPlace(given);
  using Staged = Stage<Bits, kParts>;
  const uint32_t block = args.first_block + blockIdx.x;
  const uint32_t line = args.column_tiles.Divide(block);
  const uint32_t group = args.row_tiles.Divide(line);
  const Square square{group, (line - group * args.row_tiles.value) * Staged::kSize,
                      (block - line * args.column_tiles.value) * Staged::kSize};

  float sums[4 * kParts][4 * kParts] = {};
  Staged stage(args, square);
  stage.Load(args, 0);
  PHI_NO_UNROLL
  for (uint32_t quad = 0; quad < args.taps * args.input_quads.value; quad += kDepth / 4) {
    stage.Store(args.type);
    __syncthreads();
    stage.Load(args, quad + kDepth / 4);
    MultiplyStaged<Staged>(sums);
    __syncthreads();
  }

  PHI_UNROLL
  for (uint32_t part = 0; part < kParts * kParts; ++part) {
    PHI_UNROLL
    for (uint32_t i = 0; i < 16; ++i) {
      const uint32_t place = (PieceRow() + i / 4) * kPartPitch + PieceColumn() + i % 4;
      StoreShared(place * sizeof(float),
                  sums[part / kParts * 4 + i / 4][part % kParts * 4 + i % 4]);
    }
    __syncthreads();
    StorePart<Bits>(
        args, {group, square.row + part / kParts * kPart, square.column + part % kParts * kPart});
    __syncthreads();
  }
}

hipError_t LaunchGemmConv(uint32_t blocks, hipStream_t stream, int tile,
                          const ConvArguments& arguments) {
  const auto kernel = arguments.type == NumberType::kFloat32
                          ? (tile == kPart ? GemmConv<uint32_t, 1> : GemmConv<uint32_t, 2>)
                          : (tile == kPart ? GemmConv<uint16_t, 1> : GemmConv<uint16_t, 2>);
  return LaunchKernel(kernel, {blocks, kGemmSharedBytes, stream}, arguments);
}

}  // namespace phi::inline v1::gpu
