// A task takes a block of tiles and a slice of the output channels from start to end, in its own
// scratch memory: it transforms the block's inputs, multiplies them at each point by that point's
// weights, and transforms the products back. Each point's products overwrite the inputs of the
// point before, which keeps the block small enough for the second-level cache.

#include "phi/kernels/onednn/conv/winograd_conv.h"

#include <cmath>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/kernels/onednn/conv/pack_panel.h"
#include "phi/kernels/onednn/conv/panel_product.h"
#include "phi/kernels/onednn/conv/vector_plan.h"

namespace phi::inline v1::onednn {
namespace {

constexpr int64_t kWidth = sizeof(float);
constexpr int64_t kLineFloats = cpu::kCacheLine / kWidth;
constexpr int64_t kInputsPackedAtOnce = 16;

// Along the depth, the height and the width.
using Position = std::array<int64_t, 3>;

Position TileExtents(TileShape shape) { return {shape.depth, shape.side, shape.side}; }

struct Tile {
  int64_t image;
  Position first;  // Its first output.
};

class WinogradPlan final : public VectorPlan {
 public:
  WinogradPlan(const CPUContext& dev_ctx, const ConvProblem& problem, const ConvWeights& weights,
               TileShape shape)
      : VectorPlan(dev_ctx, problem, weights),
        shape_(shape),
        panels_(problem.out_channels),
        filter_(weights.filter().data<float>()),
        tiles_(CountWinogradTiles(problem, shape)),
        padded_inputs_(RoundUp(problem.in_channels, kLineFloats)) {
    CutTasks();
    // A pixel of zeros, for the padding, comes first.
    UsePacked(dev_ctx, weights, Format("winograd %d by %d", shape.side, shape.depth),
              PanelOffset(shape.points(), 0), [&](float* packed) { Pack(dev_ctx, packed); });
  }

 private:
  void CutTasks() {
    // Each block reads all of the weights, so it is never smaller than what pays for that, which is
    // more where they come from memory.
    const int64_t cache = cpu::Caches().l2 / kWidth;
    const int64_t per_tile = shape_.points() * std::max(padded_inputs_, panels_.padded);
    const bool weights_stay = PanelOffset(shape_.points(), 0) < cpu::Caches().l3 / kWidth / 4;
    const int64_t most_tiles =
        kTileRows * std::clamp<int64_t>(cache / 2 / per_tile / kTileRows, weights_stay ? 3 : 6, 8);
    blocks_ = CeilDiv(tiles_, most_tiles);
    slices_ = blocks_ < workers() ? std::min(CeilDiv(workers(), blocks_), panels_.count) : 1;
    blocks_ = std::min(RoundUp(blocks_, CeilDiv(workers(), slices_)), tiles_);

    row_stride_ = std::max(padded_inputs_,
                           RoundUp(CeilDiv(panels_.count, slices_) * panels_.width, kLineFloats));
    // An odd number of lines spreads a tile's points over the cache's sets.
    point_stride_ = (CeilDiv(tiles_, blocks_) * row_stride_ / kLineFloats | 1) * kLineFloats;
    SetTasks(blocks_ * slices_, (shape_.points() + 1) * point_stride_);
  }

  int64_t PanelOffset(int64_t point, int64_t panel) const {
    return padded_inputs_ + (point * panels_.padded + panels_.First(panel)) * problem().in_channels;
  }

  void Pack(const CPUContext& dev_ctx, float* packed) const {
    std::fill_n(packed, padded_inputs_, 0.0F);
    const int64_t inputs = problem().in_channels;
    const int64_t taps = problem().taps();
    const int64_t runs = CeilDiv(inputs, kInputsPackedAtOnce);
    const int64_t stage_size = taps * kInputsPackedAtOnce * panels_.width;
    const int threads = dev_ctx.NumThreads();
    const std::shared_ptr<void> stages = dev_ctx.AllocBytes(threads * stage_size * sizeof(float));
    const auto pack_run = [&](int64_t task, int worker) {
      const int64_t panel = task / runs;
      const int64_t first = task % runs * kInputsPackedAtOnce;
      const int64_t width = panels_.PaddedColumns(panel);
      const FilterBlock block{filter_ + (panels_.First(panel) * inputs + first) * taps,
                              inputs * taps, panels_.Columns(panel),
                              std::min(kInputsPackedAtOnce, inputs - first), taps};
      float* const stage = static_cast<float*>(stages.get()) + worker * stage_size;
      PackPanel(dev_ctx, block, width, stage);
      TransformFilter(shape_, stage, block.inputs * width,
                      packed + PanelOffset(0, panel) + first * width, panels_.padded * inputs);
    };
    dev_ctx.ParallelFor(panels_.count * runs, pack_run, threads);
  }

  Tile TileAt(int64_t index) const {
    Tile tile{0, TileExtents(shape_)};
    for (int axis = 2; axis >= 0; --axis) {
      const int64_t count = CeilDiv(problem().axes[axis].output, tile.first[axis]);
      tile.first[axis] *= index % count;
      index /= count;
    }
    tile.image = index;
    return tile;
  }

  // Lists the addresses of a box of inputs, which starts where the window of `first` does.
  void ListInputs(const float* x, int64_t image, const Position& first, int64_t slices,
                  int64_t side, const float** pixels) const {
    const auto& [depth, height, width] = problem().axes;
    const int64_t channels = problem().in_channels;
    const float* const zeros = packed();
    const Position start{first[0] - depth.before, first[1] - height.before,
                         first[2] - width.before};
    for (int64_t z = start[0]; z < start[0] + slices; ++z) {
      for (int64_t y = start[1]; y < start[1] + side; ++y) {
        const bool inside = z >= 0 && z < depth.input && y >= 0 && y < height.input;
        const int64_t line = ((image * depth.input + z) * height.input + y) * width.input;
        for (int64_t at = start[2]; at < start[2] + side; ++at) {
          *pixels++ = inside && at >= 0 && at < width.input ? x + (line + at) * channels : zeros;
        }
      }
    }
  }

  float PlainSum(const float* x, int64_t image, const Position& output, int64_t channel) const {
    const float* pixels[27];
    ListInputs(x, image, output, problem().axes[0].kernel, 3, pixels);
    const int64_t taps = problem().taps();
    const float* weight = filter_ + channel * problem().in_channels * taps;
    float sum = 0;
    for (int64_t input = 0; input < problem().in_channels && !std::isnan(sum); ++input) {
      for (int64_t tap = 0; tap < taps; ++tap) sum += *weight++ * pixels[tap][input];
    }
    return sum;
  }

  void MultiplyPoints(int64_t tiles, int64_t first_panel, int64_t end_panel, float* scratch) const {
    for (int64_t point = 0; point < shape_.points(); ++point) {
      float* const products = scratch + point * point_stride_;
      for (int64_t panel = first_panel; panel < end_panel; ++panel) {
        const int64_t next = panel + 1 < end_panel
                                 ? PanelOffset(point, panel + 1)
                                 : PanelOffset((point + 1) % shape_.points(), first_panel);
        Multiply({products + point_stride_,
                  row_stride_,
                  packed() + PanelOffset(point, panel),
                  products + panels_.First(panel - first_panel),
                  row_stride_,
                  tiles,
                  panels_.PaddedColumns(panel),
                  problem().in_channels,
                  {},
                  packed() + next});
      }
    }
  }

  void WriteTile(const Tile& tile, const float* x, const float* products, int64_t first_channel,
                 int64_t channels, const Epilogue& epilogue) const {
    const auto plain_sum = [&](int64_t slice, int64_t row, int64_t column, int64_t channel) {
      const Position output{tile.first[0] + slice, tile.first[1] + row, tile.first[2] + column};
      return PlainSum(x, tile.image, output, first_channel + channel);
    };
    OutputTile target{first_channel, first_channel, channels, {}, {}, plain_sum};
    int64_t stride = problem().out_channels;
    for (int axis = 2; axis >= 0; --axis) {
      const int64_t length = problem().axes[axis].output;
      target.extents[axis] = std::min(TileExtents(shape_)[axis], length - tile.first[axis]);
      target.strides[axis] = stride;
      target.offset += tile.first[axis] * stride;
      stride *= length;
    }
    target.offset += tile.image * stride;
    TransformOutput(shape_, products, point_stride_, target, epilogue);
  }

  void RunTask(int64_t task, const float* x, const Epilogue& epilogue,
               float* scratch) const override {
    const int64_t first = PartStart(tiles_, blocks_, task % blocks_);
    const int64_t tiles = PartStart(tiles_, blocks_, task % blocks_ + 1) - first;
    const int64_t first_panel = PartStart(panels_.count, slices_, task / blocks_);
    const int64_t end_panel = PartStart(panels_.count, slices_, task / blocks_ + 1);
    for (int64_t row = 0; row < tiles; ++row) {
      const Tile tile = TileAt(first + row);
      const float* pixels[kMaxTilePoints];
      ListInputs(x, tile.image, tile.first, shape_.points_deep(), shape_.points_across(), pixels);
      TransformInput(shape_, pixels, problem().in_channels,
                     scratch + point_stride_ + row * row_stride_, point_stride_);
    }
    MultiplyPoints(tiles, first_panel, end_panel, scratch);
    const int64_t first_channel = panels_.First(first_panel);
    const int64_t channels = std::min(panels_.First(end_panel), panels_.total) - first_channel;
    for (int64_t row = 0; row < tiles; ++row) {
      WriteTile(TileAt(first + row), x, scratch + row * row_stride_, first_channel, channels,
                epilogue);
    }
  }

  TileShape shape_;
  Panels panels_;
  const float* filter_;
  int64_t tiles_;
  int64_t padded_inputs_;
  int64_t blocks_ = 1;
  int64_t slices_ = 1;
  int64_t row_stride_ = 0;
  int64_t point_stride_ = 0;
};

}  // namespace

bool WinogradApplies(const ConvProblem& problem) {
  const auto& [depth, height, width] = problem.axes;
  const auto steps_by_one = [](const WindowAxis& axis) {
    return axis.stride == 1 && axis.dilation == 1;
  };
  return problem.groups == 1 && std::ranges::all_of(problem.axes, steps_by_one) &&
         (depth.kernel == 1 || depth.kernel == 3) && height.kernel == 3 && width.kernel == 3;
}

TileShape WinogradTileFor(const ConvProblem& problem, int side) {
  const WindowAxis& depth = problem.axes[0];
  if (depth.kernel == 1) return {side, 1};

  const bool four_is_fewer = 6 * CeilDiv(depth.output, 4) < 4 * CeilDiv(depth.output, 2);
  return {side, four_is_fewer ? 4 : 2};
}

int64_t CountWinogradTiles(const ConvProblem& problem, TileShape shape) {
  int64_t tiles = problem.batch;
  for (int axis = 0; axis < 3; ++axis) {
    tiles *= CeilDiv(problem.axes[axis].output, TileExtents(shape)[axis]);
  }
  return tiles;
}

ConvAlgorithm::Prepare PrepareWinograd(TileShape shape) {
  return [shape](const DeviceContext& dev_ctx, const ConvProblem& problem,
                 const ConvWeights& weights) {
    return std::make_unique<WinogradPlan>(ContextCast<OneDNNContext>(dev_ctx), problem, weights,
                                          shape);
  };
}

}  // namespace phi::inline v1::onednn
