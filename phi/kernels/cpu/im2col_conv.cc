#include "phi/kernels/cpu/im2col_conv.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "phi/backends/cpu/cpu_context.h"
#include "phi/core/integer_math.h"

namespace phi::inline v1::cpu {
namespace {

// A tile's extents. They keep Eigen's own packing buffers on the stack.
constexpr int64_t kTilePixels = 64;
constexpr int64_t kTileDepth = 128;
constexpr int64_t kTileChannels = 128;

template <typename T>
T Activate(const Activation& activation, T x) {
  const T alpha = activation.alpha;
  const T beta = activation.beta;
  switch (activation.kind) {
    case Activation::kNone:
      return x;
    case Activation::kRelu:
      return std::max<T>(x, 0);
    case Activation::kLeakyRelu:
      return x < 0 ? alpha * x : x;
    case Activation::kClip:
      return std::clamp(x, alpha, beta);
    case Activation::kSigmoid:
      return 1 / (1 + std::exp(-x));
    case Activation::kHardSigmoid:
      return std::clamp<T>(alpha * x + beta, 0, 1);
    case Activation::kSilu:
      return x / (1 + std::exp(-x));
    case Activation::kHardSwish:
      return x * std::clamp<T>(x / 6 + T{0.5}, 0, 1);
    case Activation::kGelu:
      return x / 2 * std::erfc(-x / std::numbers::sqrt2_v<T>);
    case Activation::kGeluTanh:
      return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    case Activation::kTanh:
      return std::tanh(x);
  }
  return x;
}

// Where an image keeps its values, in elements.
struct ImageStrides {
  ImageStrides(bool channels_last, int64_t channels, int64_t pixels)
      : image(channels * pixels),
        channel(channels_last ? 1 : pixels),
        pixel(channels_last ? channels : 1) {}

  int64_t image;
  int64_t channel;
  int64_t pixel;
};

// A run of output pixels, in one image and one group.
struct Tile {
  int64_t image;
  int64_t group;
  int64_t first_pixel;
  int64_t pixels;
};

template <typename T>
class Im2colPlan final : public ConvPlan {
 public:
  Im2colPlan(const ConvProblem& problem, const ConvWeights& weights, int workers)
      : ConvPlan(problem),
        filter_(weights.filter().data<T>()),
        bias_(static_cast<const T*>(weights.bias_data())),
        in_(problem.channels_last, problem.in_channels, problem.in_pixels()),
        out_(problem.channels_last, problem.out_channels, problem.out_pixels()),
        group_inputs_(problem.in_channels / problem.groups),
        group_outputs_(problem.out_channels / problem.groups),
        worker_elements_(kTilePixels * (kTileDepth + group_outputs_)),
        workers_(workers) {}

  int64_t workspace_bytes() const override { return workers_ * worker_elements_ * sizeof(T); }

  void Run(const DeviceContext& dev_ctx, const ConvBuffers& buffers) const override {
    const int64_t pixels = problem().out_pixels();
    const int64_t runs = CeilDiv(pixels, kTilePixels);
    const auto run_tile = [&](int64_t task, int worker) {
      const int64_t first = task % runs * kTilePixels;
      const Tile tile{task / runs / problem().groups, task / runs % problem().groups, first,
                      std::min(kTilePixels, pixels - first)};
      T* columns = static_cast<T*>(buffers.workspace) + worker * worker_elements_;
      T* sums = columns + kTilePixels * kTileDepth;
      Multiply(tile, static_cast<const T*>(buffers.x), columns, sums);
      Finish(tile, sums, buffers);
    };
    ContextCast<CPUContext>(dev_ctx).ParallelFor(problem().batch * problem().groups * runs,
                                                 run_tile, workers_);
  }

 private:
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  // What each pixel of the tile reads through one element of the filter.
  void Gather(const Tile& tile, const T* x, int64_t element, T* row) const {
    const auto& [depth, height, width] = problem().axes;
    const int64_t taps = problem().taps();
    const int64_t tap = element % taps;
    const int64_t first_z = tap / width.kernel / height.kernel * depth.dilation - depth.before;
    const int64_t first_y = tap / width.kernel % height.kernel * height.dilation - height.before;
    const int64_t first_x = tap % width.kernel * width.dilation - width.before;
    x += tile.image * in_.image + (tile.group * group_inputs_ + element / taps) * in_.channel;
    for (int64_t done = 0; done < tile.pixels;) {
      const int64_t line = (tile.first_pixel + done) / width.output;
      const int64_t z = first_z + line / height.output * depth.stride;
      const int64_t y = first_y + line % height.output * height.stride;
      const bool inside = z >= 0 && z < depth.input && y >= 0 && y < height.input;
      int64_t column = (tile.first_pixel + done) % width.output;
      for (; column < width.output && done < tile.pixels; ++column) {
        const int64_t at = first_x + column * width.stride;
        row[done++] = inside && at >= 0 && at < width.input
                          ? x[((z * height.input + y) * width.input + at) * in_.pixel]
                          : 0;
      }
    }
  }

  void Multiply(const Tile& tile, const T* x, T* columns, T* sums) const {
    const int64_t elements = group_inputs_ * problem().taps();
    const Eigen::Map<const Matrix> filter(filter_ + tile.group * group_outputs_ * elements,
                                          group_outputs_, elements);
    Eigen::Map<Matrix> result(sums, group_outputs_, tile.pixels);
    result.setZero();
    for (int64_t first = 0; first < elements; first += kTileDepth) {
      const int64_t depth = std::min(kTileDepth, elements - first);
      for (int64_t i = 0; i < depth; ++i) Gather(tile, x, first + i, columns + i * tile.pixels);
      const Eigen::Map<const Matrix> windows(columns, depth, tile.pixels);
      for (int64_t channel = 0; channel < group_outputs_; channel += kTileChannels) {
        const int64_t channels = std::min(kTileChannels, group_outputs_ - channel);
        result.middleRows(channel, channels).noalias() +=
            filter.block(channel, first, channels, depth) * windows;
      }
    }
  }

  void Finish(const Tile& tile, const T* sums, const ConvBuffers& buffers) const {
    const auto* residual = static_cast<const T*>(buffers.residual);
    for (int64_t row = 0; row < group_outputs_; ++row) {
      const int64_t channel = tile.group * group_outputs_ + row;
      for (int64_t i = 0; i < tile.pixels; ++i) {
        const int64_t at =
            tile.image * out_.image + channel * out_.channel + (tile.first_pixel + i) * out_.pixel;
        T value = sums[row * tile.pixels + i] + (bias_ != nullptr ? bias_[channel] : 0);
        if (problem().residual == Residual::kBeforeActivation) value += residual[at];
        value = Activate(problem().activation, value);
        if (problem().residual == Residual::kAfterActivation) value += residual[at];
        static_cast<T*>(buffers.out)[at] = value;
      }
    }
  }

  const T* filter_;
  const T* bias_;
  ImageStrides in_;
  ImageStrides out_;
  int64_t group_inputs_;
  int64_t group_outputs_;
  int64_t worker_elements_;
  int workers_;
};

}  // namespace

template <typename T>
std::unique_ptr<ConvPlan> PrepareIm2col(const DeviceContext& dev_ctx, const ConvProblem& problem,
                                        const ConvWeights& weights) {
  return std::make_unique<Im2colPlan<T>>(problem, weights,
                                         ContextCast<CPUContext>(dev_ctx).NumThreads());
}

template decltype(PrepareIm2col<float>) PrepareIm2col<float>;
template decltype(PrepareIm2col<double>) PrepareIm2col<double>;

}  // namespace phi::inline v1::cpu
