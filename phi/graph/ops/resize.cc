// Resize is separable: each axis that changes is one pass of weighted sums, from a table.

#include <algorithm>
#include <cmath>

#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {
namespace {

struct ResizedAxis {
  int64_t input;
  int64_t output;
  double scale = 1;
  double length = 0;  // The output's extent before rounding.
  double roi_start = 0;
  double roi_end = 1;
};

bool IsGiven(const Op& op, int index) { return op.HasInput(index) && Product(op.dims(index)) > 0; }

std::string TransformOf(const Op& op) {
  return op.String("coordinate_transformation_mode", op.opset() < 11 ? "asymmetric" : "half_pixel");
}

std::vector<ResizedAxis> ResizedAxes(const Op& op) {
  const std::vector<int> axes =
      op.Has("axes") ? CheckAxes(op.Ints("axes"), op.rank()) : IdentityAxes(op.rank());
  const int scales_at = op.opset() < 11 ? 1 : 2;
  const bool by_sizes = IsGiven(op, 3);
  PADDLE_ENFORCE_NE(by_sizes, IsGiven(op, scales_at),
                    errors::InvalidArgument("exactly one of scales and sizes must be given"));
  const std::vector<double> given = op.InputNumbers(by_sizes ? 3 : scales_at);
  const bool crops = TransformOf(op) == "tf_crop_and_resize" && IsGiven(op, 1);
  const std::vector<double> roi = crops ? op.InputNumbers(1) : std::vector<double>();
  PADDLE_ENFORCE(given.size() == axes.size() && (!crops || roi.size() == 2 * axes.size()),
                 errors::InvalidArgument("scales, sizes or roi do not fit %d axes", axes.size()));

  std::vector<double> scales = given;
  for (size_t index = 0; by_sizes && index < axes.size(); ++index) {
    scales[index] /= static_cast<double>(op.dims()[axes[index]]);
  }
  const std::string policy =
      by_sizes ? op.String("keep_aspect_ratio_policy", "stretch") : "stretch";
  if (policy == "not_larger") std::ranges::fill(scales, std::ranges::min(scales));
  if (policy == "not_smaller") std::ranges::fill(scales, std::ranges::max(scales));

  std::vector<ResizedAxis> resized;
  for (const int64_t extent : op.dims()) {
    resized.push_back({extent, extent, 1, static_cast<double>(extent)});
  }
  for (size_t index = 0; index < axes.size(); ++index) {
    ResizedAxis& axis = resized[axes[index]];
    if (axis.input == 0 && (!by_sizes || given[index] == 0)) continue;
    axis.scale = scales[index];
    axis.length = by_sizes && policy == "stretch" ? given[index] : axis.length * axis.scale;
    PADDLE_ENFORCE(
        axis.scale > 0 && std::isfinite(axis.scale) && axis.length < 0x1p53,
        errors::InvalidArgument("extent %d cannot be scaled by %s", axis.input, axis.scale));
    // Scales are float32, and exporters mean their product in that precision: 10 * 0.7f is 7.
    axis.output = by_sizes ? std::llround(axis.length)
                           : static_cast<int64_t>(static_cast<float>(axis.length));
    if (!by_sizes && axis.scale == 1) axis.output = axis.input;
    if (crops)
      std::tie(axis.roi_start, axis.roi_end) = std::pair(roi[index], roi[axes.size() + index]);
  }
  return resized;
}

Shapes InferResize(const Op& op) {
  Dims dims;
  for (const ResizedAxis& axis : ResizedAxes(op)) dims.push_back(axis.output);
  return {dims};
}

// Where in the input the output's element `at` lies.
double Coordinate(const std::string& transform, const ResizedAxis& axis, double at) {
  const auto input = static_cast<double>(axis.input);
  const double centred = (at + 0.5) / axis.scale - 0.5;
  if (transform == "asymmetric") return at / axis.scale;
  if (transform == "tf_half_pixel_for_nn") return (at + 0.5) / axis.scale;
  if (transform == "pytorch_half_pixel") return axis.output > 1 ? centred : 0;
  if (transform == "align_corners")
    return axis.output > 1 ? at * (input - 1) / (axis.output - 1) : 0;
  if (transform == "half_pixel_symmetric") {
    return centred + input / 2 * (1 - static_cast<double>(axis.output) / axis.length);
  }
  if (transform == "tf_crop_and_resize") {
    const double share = axis.output > 1 ? at / (axis.output - 1.0) : 0.5;
    return (axis.roi_start + share * (axis.roi_end - axis.roi_start)) * (input - 1);
  }
  return centred;
}

double Nearest(const std::string& rounding, double coordinate) {
  // A coordinate that is whole or halfway but for a scale's rounding error counts as that.
  const double at = static_cast<float>(coordinate);
  if (rounding == "floor") return std::floor(at);
  if (rounding == "ceil") return std::ceil(at);
  return rounding == "round_prefer_ceil" ? std::floor(at + 0.5) : std::ceil(at - 0.5);
}

// Keys' cubic convolution kernel.
double Cubic(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (distance - 1) * (distance - 2) * (distance - 2) : 0;
}

// The index and weight tables of one axis.
std::pair<Constant, Constant> Tables(const Lowering& op, const ResizedAxis& axis) {
  const std::string mode = op.String("mode", "nearest");
  const std::string transform = TransformOf(op);
  const char* old_rounding = axis.scale < 1 ? "ceil" : "floor";
  const std::string rounding =
      op.String("nearest_mode", op.opset() < 11 ? old_rounding : "round_prefer_floor");
  const bool exclude_outside = op.Int("exclude_outside", 0) != 0;
  const double a = op.Float("cubic_coeff_a", -0.75F);
  const double squeeze = op.Int("antialias", 0) != 0 ? std::min(axis.scale, 1.0) : 1;
  const bool nearest = mode == "nearest";
  const bool cubic = mode == "cubic";
  const double reach = std::ceil((cubic ? 2 : 1) / squeeze);
  const auto taps = nearest || axis.output == 0 ? 1 : static_cast<int64_t>(2 * reach);
  const auto last = static_cast<double>(axis.input - 1);

  const auto indices = op.program().NewTable(DataType::INT64, {axis.output, taps});
  const auto weights = op.program().NewTable(DataType::FLOAT32, {axis.output, taps});
  for (int64_t at = 0; at < axis.output; ++at) {
    int64_t* index = indices->data<int64_t>() + at * taps;
    float* weight = weights->data<float>() + at * taps;
    double coordinate = Coordinate(transform, axis, static_cast<double>(at));
    const bool outside =
        transform == "tf_crop_and_resize" && !(coordinate >= 0 && coordinate <= last);
    if (outside) coordinate = 0;
    double source = nearest ? Nearest(rounding, coordinate) : std::floor(coordinate) - reach + 1;
    double total = 0;
    for (int64_t tap = 0; tap < taps; ++tap, ++source) {
      const double distance = nearest ? 0 : std::abs(source - coordinate) * squeeze;
      const bool dropped =
          outside || (exclude_outside && !nearest && (source < 0 || source > last));
      index[tap] = static_cast<int64_t>(std::clamp(source, 0.0, last));
      weight[tap] = dropped ? 0 : cubic ? Cubic(distance, a) : std::max(1 - distance, 0.0);
      total += weight[tap];
    }
    for (int64_t tap = 0; tap < taps && total != 0; ++tap) weight[tap] /= total;
  }
  return {indices, weights};
}

void LowerResize(const Lowering& op) {
  ProgramBuilder& program = op.program();
  if (Product(op.out_dims()) == 0)
    return op.SetOut(program.Allocate(DataType::FLOAT32, op.out_dims()));
  const std::vector<ResizedAxis> axes = ResizedAxes(op);
  View result = op.In().Permuted(op.order());
  // Inner axes first: their short rows are the slow ones, and most resizing enlarges.
  for (int place = op.rank() - 1; place >= 0; --place) {
    const ResizedAxis& axis = axes[op.order()[place]];
    if (axis.scale == 1 && axis.roi_start == 0 && axis.roi_end == 1) continue;
    const auto [indices, weights] = Tables(op, axis);
    Dims dims = result.dims;
    dims[place] = axis.output;
    Call call{"resample",
              {result, program.AddConstant(indices), program.AddConstant(weights)},
              {place, op.Float("extrapolation_value", 0.0F)}};
    call.element_cost = indices->dims()[1] * Budget::kOperation;
    result = program.Compute(std::move(call), dims);
  }
  op.SetOut(result.Unpermuted(op.order()));
}

constexpr OpInfo kOps[] = {
    {"Resize",
     {2, 4},
     Types::kFloat,
     LayoutRule::kKeepsAxes,
     InferResize,
     LowerResize,
     "",
     "mode=nearest|linear|cubic nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil "
     "coordinate_transformation_mode=half_pixel|half_pixel_symmetric|pytorch_half_pixel|"
     "align_corners|asymmetric|tf_half_pixel_for_nn|tf_crop_and_resize "
     "keep_aspect_ratio_policy=stretch|not_larger|not_smaller axes antialias=0|1 "
     "exclude_outside=0|1 cubic_coeff_a extrapolation_value",
     0b1110},
};

}  // namespace

std::span<const OpInfo> ResizeOps() { return kOps; }

}  // namespace phi::inline v1::graph
