// The batch is cut into parts, each of which is transposed, convolved and transposed back. Where
// the weights are small, a part is a band of one image, and one worker keeps it in its own cache
// throughout. Otherwise a part is a few whole images, and all workers share each step.

#include "phi/kernels/onednn/conv/channels_first.h"

#include <algorithm>
#include <cstring>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/backends/onednn/onednn_context.h"
#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/move/run_move.h"

namespace phi::inline v1::onednn {
namespace {

// Bands are cut across the outermost spatial axis; a "row" is one step along it.
size_t BandAxis(const ConvProblem& problem) { return problem.axes.size() - problem.spatial_rank; }

int64_t ImageBytes(const ConvProblem& problem) {
  return SizeOf(problem.dtype) *
         (problem.in_channels * problem.in_pixels() + problem.out_channels * problem.out_pixels());
}

// As many images as stay in the cache, or as pay for one pass over the weights; a divisor of the
// batch, so that one plan serves every part.
ConvProblem WholeImages(ConvProblem problem, int threads, int64_t filter_bytes) {
  const int64_t room = std::max(cpu::Caches().l2 * threads / 2, 2 * filter_bytes);
  int64_t images = std::clamp<int64_t>(room / ImageBytes(problem), 1, problem.batch);
  while (problem.batch % images != 0) --images;
  problem.batch = images;
  return problem;
}

// A band holds its padding as zeros, so that one plan serves the edges too.
std::optional<ConvProblem> Band(ConvProblem problem, int threads, int64_t filter_bytes) {
  constexpr int64_t kWinogradTile = 4;
  constexpr int64_t kLeastBytes = 32 << 10;
  const int64_t cache = cpu::Caches().l2;
  const int64_t image_bytes = ImageBytes(problem);
  if (filter_bytes > cache / 4 || image_bytes < 2 * kLeastBytes) return {};

  WindowAxis& axis = problem.axes[BandAxis(problem)];
  const int64_t bands = RoundUp(CeilDiv(image_bytes, cache / 2), CeilDiv(threads, problem.batch));
  const bool tiled = axis.kernel == 3 && axis.stride == 1 && problem.groups == 1;
  const int64_t rows = RoundUp(CeilDiv(axis.output, bands), tiled ? kWinogradTile : 1);
  if (rows < axis.output) {
    // Neither the rows that neighbours share nor those that a stride skips may outweigh the band.
    if (axis.span() - axis.stride > rows * axis.stride || axis.stride > axis.input) return {};
    axis = {(rows - 1) * axis.stride + axis.span(),
            axis.kernel,
            axis.stride,
            axis.dilation,
            0,
            0,
            rows};
  }
  problem.batch = 1;
  return ImageBytes(problem) <= cache ? std::optional(problem) : std::nullopt;
}

class OneThread final : public ThreadPool {
 public:
  int NumThreads() const override { return 1; }
  void Run(int jobs, FunctionRef<void(int)> job) override {
    for (int index = 0; index < jobs; ++index) job(index);
  }
};

// The input or the output, in bytes where it counts memory.
struct Side {
  Side(const ConvProblem& whole, const ConvProblem& part, int64_t channel_count,
       int64_t WindowAxis::* extent)
      : width(SizeOf(whole.dtype)),
        channels(channel_count),
        images(part.batch),
        rows(whole.axes[BandAxis(whole)].*extent),
        part_rows(part.axes[BandAxis(whole)].*extent),
        row_pixels(whole.Product(extent) / rows) {}

  int64_t row_bytes() const { return row_pixels * channels * width; }
  int64_t part_bytes() const { return RoundUp(images * part_rows * row_bytes(), cpu::kCacheLine); }

  // From the whole tensor to a part that starts at row `first`, which may lie in the padding.
  Move ToPart(int64_t image, int64_t first) const {
    const int64_t begin = std::clamp<int64_t>(first, 0, rows);
    const int64_t end = std::clamp<int64_t>(first + part_rows, 0, rows);
    return {.axes = {{images, rows * row_bytes(), part_rows * row_bytes()},
                     {channels, rows * row_pixels * width, width},
                     {(end - begin) * row_pixels, width, channels * width}},
            .width = width,
            .src_offset = image * rows * row_bytes() + begin * row_pixels * width,
            .dst_offset = (begin - first) * row_bytes()};
  }

  void Load(const CPUContext& dev_ctx, const void* whole, int64_t image, int64_t first,
            std::byte* part) const {
    const int64_t before = std::clamp<int64_t>(-first, 0, part_rows);
    const int64_t after = std::clamp<int64_t>(first + part_rows - rows, 0, part_rows);
    std::memset(part, 0, before * row_bytes());
    std::memset(part + (part_rows - after) * row_bytes(), 0, after * row_bytes());
    if (before + after < part_rows) Run(dev_ctx, ToPart(image, first), whole, part);
  }

  void Store(const CPUContext& dev_ctx, const void* part, int64_t image, int64_t first,
             void* whole) const {
    Move move = ToPart(image, first);
    std::swap(move.src_offset, move.dst_offset);
    for (MoveAxis& axis : move.axes) std::swap(axis.src_stride, axis.dst_stride);
    Run(dev_ctx, move, part, whole);
  }

  // With the offsets in the pointers, all parts share one cached plan.
  static void Run(const CPUContext& dev_ctx, Move move, const void* src, void* dst) {
    src = static_cast<const std::byte*>(src) + std::exchange(move.src_offset, 0);
    dst = static_cast<std::byte*>(dst) + std::exchange(move.dst_offset, 0);
    cpu::RunMove(dev_ctx, move, src, dst);
  }

  int64_t width;
  int64_t channels;
  int64_t images;
  int64_t rows;
  int64_t part_rows;
  int64_t row_pixels;
};

class ChannelsFirstPlan final : public ConvPlan {
 public:
  // `workers` run parts side by side.
  ChannelsFirstPlan(const ConvProblem& problem, std::unique_ptr<ConvPlan> inner, int workers)
      : ConvPlan(problem),
        inner_(std::move(inner)),
        in_(problem, inner_->problem(), problem.in_channels, &WindowAxis::input),
        out_(problem, inner_->problem(), problem.out_channels, &WindowAxis::output),
        bands_(CeilDiv(out_.rows, out_.part_rows)),
        workers_(workers),
        inner_at_(in_.part_bytes() +
                  out_.part_bytes() * (problem.residual != Residual::kNone ? 2 : 1)),
        worker_bytes_(inner_at_ + RoundUp(inner_->workspace_bytes(), cpu::kCacheLine)) {}

  int64_t workspace_bytes() const override { return workers_ * worker_bytes_; }
  bool adds_in_place() const override { return true; }

  void Run(const DeviceContext& dev_ctx, const ConvBuffers& buffers) const override {
    const auto& context = ContextCast<OneDNNContext>(dev_ctx);
    const WindowAxis& axis = problem().axes[BandAxis(problem())];
    const auto run_part = [&](int64_t part, int worker) {
      const int64_t image = part / bands_ * in_.images;
      const int64_t row = part % bands_ * out_.part_rows;
      std::byte* const x = static_cast<std::byte*>(buffers.workspace) + worker * worker_bytes_;
      std::byte* const out = x + in_.part_bytes();
      std::byte* const residual = buffers.residual != nullptr ? out + out_.part_bytes() : nullptr;
      in_.Load(context, buffers.x, image, bands_ > 1 ? row * axis.stride - axis.before : 0, x);
      if (residual != nullptr) out_.Load(context, buffers.residual, image, row, residual);
      inner_->Run(context, {x, residual, out, x + inner_at_});
      out_.Store(context, out, image, row, buffers.out);
    };
    context.ParallelFor(problem().batch / in_.images * bands_, run_part, workers_);
  }

 private:
  std::unique_ptr<ConvPlan> inner_;
  Side in_;
  Side out_;
  int64_t bands_;
  int workers_;
  int64_t inner_at_;
  int64_t worker_bytes_;
};

}  // namespace

ConvAlgorithm::Prepare InEitherLayout(ConvAlgorithm::Prepare channels_last) {
  return [prepare = std::move(channels_last)](
             const DeviceContext& dev_ctx, const ConvProblem& problem,
             const ConvWeights& weights) -> std::unique_ptr<ConvPlan> {
    if (problem.channels_last) return prepare(dev_ctx, problem, weights);
    ConvProblem turned = problem;
    turned.channels_last = true;
    const int threads = ContextCast<OneDNNContext>(dev_ctx).NumThreads();
    const int64_t filter_bytes = weights.filter().nbytes();
    if (const std::optional<ConvProblem> band = Band(turned, threads, filter_bytes)) {
      OneThread alone;
      const OneDNNContext worker(&dev_ctx.GetAllocator(), &alone);
      return std::make_unique<ChannelsFirstPlan>(problem, prepare(worker, *band, weights), threads);
    }
    const ConvProblem images = WholeImages(turned, threads, filter_bytes);
    return std::make_unique<ChannelsFirstPlan>(problem, prepare(dev_ctx, images, weights), 1);
  };
}

}  // namespace phi::inline v1::onednn
