#include "phi/infermeta/conv.h"

#include <limits>

#include "test/support/tensors.h"

namespace phi::test {
namespace {

using errors::InvalidArgument;

WindowAxis Axis(int64_t input, int64_t kernel, const WindowOptions& options,
                Rounding rounding = Rounding::kFloor) {
  return InferWindow("pool", {input}, {kernel}, options, rounding)[0];
}

TEST(InferWindow, CountsTheWindowsThatFit) {
  for (int64_t input = 3; input < 12; ++input) {
    for (const int64_t stride : {1, 2, 5}) {
      int64_t windows = 0;
      for (int64_t start = -1; start + 5 <= input + 2; start += stride) ++windows;
      EXPECT_EQ(Axis(input, 3, {{stride}, {1, 2}, {2}}).output, windows);
    }
  }
}

TEST(InferWindow, PadsTheOddPixelOnTheNamedSide) {
  const WindowAxis upper = Axis(6, 3, {.strides = {2}, .padding_mode = PaddingMode::kSame});
  EXPECT_EQ(DDim({upper.output, upper.before, upper.after}), DDim({3, 0, 1}));
  const WindowAxis lower = Axis(6, 3, {.strides = {2}, .padding_mode = PaddingMode::kSameLower});
  EXPECT_EQ(DDim({lower.output, lower.before, lower.after}), DDim({3, 1, 0}));
  EXPECT_EQ(Axis(6, 3, {.paddings = {1}, .padding_mode = PaddingMode::kValid}).output, 4);
}

TEST(InferWindow, CeilModeKeepsAPartialWindowThatStartsInTheInput) {
  EXPECT_EQ(Axis(2, 3, {.strides = {2}}, Rounding::kCeil).output, 1);
  EXPECT_EQ(Axis(2, 3, {.strides = {3}, .paddings = {1}}, Rounding::kCeil).output, 1);
  const WindowAxis axis = Axis(4, 3, {.strides = {2}}, Rounding::kCeil);
  EXPECT_EQ(axis.output, 2);
  EXPECT_EQ(axis.overhang(), 1);
  EXPECT_THAT([] { Axis(2, 4, {.strides = {2}}, Rounding::kCeil); },
              Refuses<InvalidArgument>("pool: the window does not fit"));
}

TEST(ConvOutputShape, FollowsTheLayoutAndKeepsTheDilationUnderSame) {
  const WindowOptions same{.dilations = {2, 2}, .padding_mode = PaddingMode::kSame};
  EXPECT_EQ(ConvOutputShape({1, 2, 22, 27}, {5, 2, 3, 3}, {same}), DDim({1, 5, 22, 27}));
  EXPECT_EQ(ConvOutputShape({3, 9, 4}, {6, 2, 4}, {{}, 2, DataLayout::NHWC}), DDim({3, 6, 6}));
  EXPECT_EQ(ConvOutputShape({2, 3, 4, 5, 5}, {6, 3, 3, 4, 3}, {{{1, 1, 2}, {1, 0, 1, 0, 0, 2}}}),
            DDim({2, 6, 3, 3, 3}));
}

TEST(ConvOutputShape, NamesTheArgumentThatIsWrong) {
  constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
  const std::tuple<DDim, ConvOptions, std::string> faults[] = {
      {{1, 3, 2, 2}, {{.strides = {2, 2}}}, "does not fit"},
      {{1, 3, 4, 4}, {{.strides = {2, 2}, .dilations = {2, 2}}}, "does not fit"},
      {{1, 3, 8, 8}, {{.strides = {1, 0}}}, "strides must be at least 1"},
      {{1, 3, 8, 8}, {{.dilations = {0, 1}}}, "dilations must be at least 1"},
      {{1, 3, 8, 8}, {{.paddings = {-1, 0}}}, "paddings must be at least 0"},
      {{1, 3, 8, 8}, {{.strides = {1}}}, "strides has 1 values"},
      {{1, 3, 8, 8}, {{.paddings = {1, 1, 1}}}, "paddings has 3 values"},
      {{1, 3, 8, 8}, {{.paddings = {kMost, 0}}}, "paddings overflows"},
      {{1, 3, 8, 8}, {{.dilations = {kMost, 1}}}, "dilations overflows"},
      {{1, 3, 8, 8}, {{.paddings = {kMost / 4, kMost / 4}}}, "overflows"},
      {{1, 3, 8, 8}, {.groups = 0}, "groups must be at least 1"},
      {{1, 3, 8, 8}, {.groups = 2}, "groups, 2, does not divide the 3 channels"},
      {{1, 9, 8, 8}, {.groups = 3}, "groups, 3, does not divide the 4 output"},
      {{1, 5, 8, 8}, {}, "x has 5 channels"},
      {{1, 3, 0, 8}, {}, "only its batch may be empty"},
      {{3, 8, 8}, {}, "ranks must be equal"}};
  for (const auto& [x_dims, options, cause] : faults) {
    EXPECT_THAT([&] { ConvOutputShape(x_dims, {4, 3, 3, 3}, options); },
                Refuses<InvalidArgument>(cause));
  }
}

TEST(ConvInferMeta, ChecksDtypesAndTheBias) {
  const DenseTensor x(DataType::FLOAT32, {1, 8, 8, 3}, DataLayout::NHWC);
  const DenseTensor w(DataType::FLOAT32, {4, 3, 3, 3});
  EXPECT_EQ(ConvInferMeta(x, w, {}, {}).output_dims(), DDim({1, 6, 6, 4}));
  EXPECT_THAT([&] { ConvInferMeta(x, DenseTensor(DataType::FLOAT64, w.dims()), {}, {}); },
              Refuses<errors::InvalidType>("w has float64"));
  EXPECT_THAT([&] { ConvInferMeta(x, w, DenseTensor(DataType::FLOAT32, {3}), {}); },
              Refuses<InvalidArgument>("bias has shape [3]"));
}

}  // namespace
}  // namespace phi::test
