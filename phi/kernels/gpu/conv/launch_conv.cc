#include "phi/kernels/gpu/conv/launch_conv.h"

#include <algorithm>

#include "phi/backends/gpu/gpu_call.h"
#include "phi/core/integer_math.h"
#include "phi/kernels/gpu/move/run_move.h"

namespace phi::inline v1::gpu {
namespace {

// Leaves room for the indices of a block's spare threads.
constexpr int64_t kMaxIndex = INT32_MAX - 1024;

static_assert(int{Epilogue::kTanh} == int{Activation::kTanh});

int TileOf(ConvMethod method) {
  return method == ConvMethod::kGemm64 ? 64 : method == ConvMethod::kGemm128 ? 128 : 0;
}

// All that is the same for each run of images.
ConvArguments Describe(const ConvProblem& problem) {
  ConvArguments args{};
  args.type = NumberTypeOf(problem.dtype);
  args.channels_last = problem.channels_last;
  args.epilogue.kind = static_cast<Epilogue::Kind>(problem.activation.kind);
  args.epilogue.alpha = problem.activation.alpha;
  args.epilogue.beta = problem.activation.beta;
  for (int k = 0; k < 3; ++k) {
    const WindowAxis& axis = problem.axes[k];
    args.axes[k] = {Divisor::By(axis.output),
                    Divisor::By(axis.kernel),
                    static_cast<uint32_t>(axis.input),
                    static_cast<uint32_t>(axis.stride),
                    static_cast<uint32_t>(axis.dilation),
                    static_cast<uint32_t>(axis.before)};
  }
  args.taps = problem.taps();
  args.group_inputs = problem.in_channels / problem.groups;
  args.input_quads = Divisor::By(CeilDiv(args.group_inputs, 4));
  args.group_outputs = Divisor::By(problem.out_channels / problem.groups);
  args.outputs = Divisor::By(problem.out_channels);
  args.pixels = Divisor::By(problem.out_pixels());
  args.x_image_stride = problem.in_channels * problem.in_pixels();
  args.x_channel_stride = problem.channels_last ? 1 : problem.in_pixels();
  args.x_pixel_stride = problem.channels_last ? problem.in_channels : 1;
  return args;
}

}  // namespace

bool FitsIndices(const ConvProblem& problem) {
  const auto fits = [](const WindowAxis& axis) {
    return axis.before + axis.input + axis.after <= kMaxIndex;
  };
  return std::ranges::all_of(problem.axes, fits) && problem.in_pixels() <= kMaxIndex &&
         problem.out_pixels() <= kMaxIndex / problem.out_channels &&
         problem.taps() <= kMaxIndex / RoundUp(problem.in_channels, 4);
}

int64_t CountBlocks(const ConvProblem& problem, ConvMethod method, int64_t images) {
  const int64_t rows = images * problem.out_pixels();
  const int tile = TileOf(method);
  if (tile == 0) return CeilDiv(rows * problem.out_channels, kBlockThreads);
  return problem.groups * CeilDiv(rows, tile) *
         CeilDiv(problem.out_channels / problem.groups, tile);
}

std::shared_ptr<const void> PackFilter(const GPUContext& dev_ctx, const ConvProblem& problem,
                                       const ConvWeights& weights, const std::vector<int>& order) {
  return weights.Packed(Format("gpu %s", DDim(order)), [&] {
    const DDim dims{problem.out_channels, problem.in_channels / problem.groups, problem.taps()};
    const Permutation perm = CheckPermutation(order, dims.size());
    DenseTensor packed(problem.dtype, Permute(dims, perm));
    dev_ctx.Alloc(&packed, problem.dtype);
    RunMove(dev_ctx, TransposeMove(DenseTensor(problem.dtype, dims), perm, packed),
            weights.filter().data(), packed.data());
    return packed.Holder();
  });
}

void CheckAligned(const ConvProblem& problem, const ConvBuffers& buffers, const void* bias) {
  for (const void* array :
       {buffers.x, buffers.residual, bias, static_cast<const void*>(buffers.out)}) {
    CheckAligned("conv", array, problem.dtype);
  }
}

void LaunchConv(const GPUContext& dev_ctx, const ConvProblem& problem, ConvMethod method,
                const void* filter, const void* bias, const ConvBuffers& buffers) {
  const DeviceGuard guard(dev_ctx);
  const int64_t width = SizeOf(problem.dtype);
  const auto starts_quad = [&](const void* array) {
    return reinterpret_cast<uintptr_t>(array) % (4 * width) == 0;
  };
  ConvArguments args = Describe(problem);
  args.filter = static_cast<const std::byte*>(filter);
  args.epilogue.bias = static_cast<const std::byte*>(bias);
  args.x_in_quads = problem.channels_last && args.group_inputs % 4 == 0 && starts_quad(buffers.x);
  args.filter_in_quads = args.group_outputs.value % 4 == 0 && starts_quad(filter);

  const int tile = TileOf(method);
  const int64_t results = problem.out_pixels() * problem.out_channels;
  for (int64_t image = 0; image < problem.batch; image += kMaxIndex / results) {
    const int64_t images = std::min(problem.batch - image, kMaxIndex / results);
    args.rows = images * problem.out_pixels();
    args.x = static_cast<const std::byte*>(buffers.x) + image * args.x_image_stride * width;
    args.out = static_cast<std::byte*>(buffers.out) + image * results * width;
    if (problem.residual != Residual::kNone) {
      (problem.residual == Residual::kBeforeActivation ? args.epilogue.add_before
                                                       : args.epilogue.add_after) =
          static_cast<const std::byte*>(buffers.residual) + image * results * width;
    }
    if (tile != 0) {
      args.column_tiles = Divisor::By(CeilDiv(args.group_outputs.value, tile));
      args.row_tiles = Divisor::By(CeilDiv(args.rows, tile));
    }
    const int64_t blocks = CountBlocks(problem, method, images);
    for (int64_t first = 0; first < blocks; first += dev_ctx.info().max_blocks) {
      const uint32_t count = std::min(blocks - first, dev_ctx.info().max_blocks);
      args.first_block = first;
      Check(tile != 0
                ? LaunchGemmConv(count, StreamOf(dev_ctx), tile, args)
                : LaunchDirectConv(count, StreamOf(dev_ctx), method == ConvMethod::kFinish, args),
            "launch the convolution kernel");
    }
  }
}

}  // namespace phi::inline v1::gpu
