#include "test/support/conv_reference.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "phi/backends/cpu/cpu_context.h"

namespace phi::test {
namespace {

// Calls visit(T{}) with the dtype's C++ type.
template <typename Visit>
void WithFloatType(DataType dtype, const Visit& visit) {
  if (dtype == DataType::FLOAT64) return visit(double{});
  if (dtype == DataType::FLOAT16) return visit(float16{});
  if (dtype == DataType::BFLOAT16) return visit(bfloat16{});
  visit(float{});
}

double Tolerance(DataType dtype) {
  if (dtype == DataType::FLOAT64) return 1e-13;
  if (dtype == DataType::FLOAT16) return 1e-3;
  return dtype == DataType::BFLOAT16 ? 8e-3 : 2e-5;
}

double Activated(const Activation& activation, double x) {
  const auto ramp = [](double value) { return std::min(std::max(value, 0.0), 1.0); };
  const double logistic = (1 + std::tanh(x / 2)) / 2;
  const double by_kind[] = {
      x,
      x < 0 ? 0 : x,
      x < 0 ? activation.alpha * x : x,
      std::min<double>(std::max<double>(x, activation.alpha), activation.beta),
      logistic,
      ramp(activation.alpha * x + activation.beta),
      x * logistic,
      x * ramp((x + 3) / 6),
      x * (1 + std::erf(x * M_SQRT1_2)) / 2,
      x * (1 + std::tanh(std::sqrt(M_2_PI) * x * (1 + 0.044715 * x * x))) / 2,
      std::tanh(x)};
  return by_kind[activation.kind];
}

// The input pixel that output `pixel` reads through `tap`, or -1 for padding.
int64_t SourcePixel(const ConvProblem& problem, int64_t pixel, int64_t tap) {
  int64_t source = 0;
  int64_t step = 1;
  for (int index = 2; index >= 0; --index) {
    const WindowAxis& axis = problem.axes[index];
    const int64_t at =
        pixel % axis.output * axis.stride - axis.before + tap % axis.kernel * axis.dilation;
    if (at < 0 || at >= axis.input) return -1;
    source += at * step;
    step *= axis.input;
    pixel /= axis.output;
    tap /= axis.kernel;
  }
  return source;
}

}  // namespace

DenseTensor RandomValues(DataType dtype, const DDim& dims, uint64_t seed) {
  DenseTensor tensor(dtype, dims);
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  WithFloatType(dtype, [&]<typename T>(T) {
    std::generate_n(CPUContext().Alloc<T>(&tensor), tensor.numel(),
                    [&] { return static_cast<T>(uniform(random)); });
  });
  return tensor;
}

std::vector<double> ValuesOf(const DenseTensor& tensor) {
  std::vector<double> values;
  WithFloatType(tensor.dtype(), [&]<typename T>(T) {
    values.assign(tensor.data<T>(), tensor.data<T>() + tensor.numel());
  });
  return values;
}

std::vector<double> ReferenceConv(const DenseTensor& x, const DenseTensor& w,
                                  const std::optional<DenseTensor>& bias,
                                  const std::optional<DenseTensor>& residual,
                                  const ConvOptions& options) {
  const ConvProblem p = ConvInferMeta(x, w, bias, options);
  const std::vector<double> input = ValuesOf(x);
  const std::vector<double> filter = ValuesOf(w);
  const std::vector<double> offsets = bias ? ValuesOf(*bias) : std::vector<double>(p.out_channels);
  const std::vector<double> added = residual ? ValuesOf(*residual) : std::vector<double>();
  const auto index = [&](int64_t image, int64_t channel, int64_t channels, int64_t pixel,
                         int64_t pixels) {
    return p.channels_last ? (image * pixels + pixel) * channels + channel
                           : (image * channels + channel) * pixels + pixel;
  };
  const int64_t inputs = p.in_channels / p.groups;
  const int64_t taps = p.taps();
  std::vector<double> out(product(p.output_dims()));
  std::vector<int64_t> sources(taps);
  for (int64_t position = 0; position < p.batch * p.out_pixels(); ++position) {
    const int64_t image = position / p.out_pixels();
    const int64_t pixel = position % p.out_pixels();
    for (int64_t tap = 0; tap < taps; ++tap) {
      sources[tap] =
          SourcePixel(p, pixel, options.mode == ConvMode::kCorrelation ? tap : taps - 1 - tap);
    }
    for (int64_t channel = 0; channel < p.out_channels; ++channel) {
      const int64_t first = channel / (p.out_channels / p.groups) * inputs;
      double sum = offsets[channel];
      for (int64_t c = 0; c < inputs; ++c) {
        for (int64_t tap = 0; tap < taps; ++tap) {
          if (sources[tap] < 0) continue;
          sum += filter[(channel * inputs + c) * taps + tap] *
                 input[index(image, first + c, p.in_channels, sources[tap], p.in_pixels())];
        }
      }
      const int64_t at = index(image, channel, p.out_channels, pixel, p.out_pixels());
      if (p.residual == Residual::kBeforeActivation) sum += added[at];
      if (p.activation.kind != Activation::kNone) sum = Activated(p.activation, sum);
      out[at] = p.residual == Residual::kAfterActivation ? sum + added[at] : sum;
    }
  }
  return out;
}

testing::AssertionResult CloseTo(const DenseTensor& actual, const std::vector<double>& expected) {
  const std::vector<double> values = ValuesOf(actual);
  if (values.size() != expected.size()) {
    return testing::AssertionFailure() << values.size() << " values, not " << expected.size();
  }
  double squared_error = 0;
  double squared_norm = 0;
  double worst_error = 0;
  double largest = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(expected[i]) || !std::isfinite(values[i])) {
      if (values[i] == expected[i] || (std::isnan(values[i]) && std::isnan(expected[i]))) continue;
      return testing::AssertionFailure()
             << Format("value %d is %s, not %s", i, values[i], expected[i]);
    }
    const double error = std::abs(values[i] - expected[i]);
    squared_error += error * error;
    squared_norm += expected[i] * expected[i];
    worst_error = std::max(worst_error, error);
    largest = std::max(largest, std::abs(expected[i]));
  }
  // A result that is tiny because its terms cancel is measured against those terms, of size 1.
  const double tolerance = Tolerance(actual.dtype());
  const double relative = std::sqrt(squared_error / std::max(squared_norm, 1.0));
  if (relative <= tolerance && worst_error <= 4 * tolerance * std::max(largest, 1.0)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << Format("relative L2 error %s, and one of %s in values up to %s", relative, worst_error,
                   largest);
}

}  // namespace phi::test
