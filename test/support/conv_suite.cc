#include "test/support/conv_suite.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "phi/api/conv.h"
#include "phi/api/transpose.h"
#include "test/support/conv_reference.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

constexpr DataType kFloat = DataType::FLOAT32;

constexpr Activation kActivations[] = {{},
                                       {Activation::kRelu},
                                       {Activation::kLeakyRelu, 0.1F},
                                       {Activation::kClip, -0.5F, 2},
                                       {Activation::kSigmoid},
                                       {Activation::kHardSigmoid, 0.2F, 0.5F},
                                       {Activation::kSilu},
                                       {Activation::kHardSwish},
                                       {Activation::kGelu},
                                       {Activation::kGeluTanh},
                                       {Activation::kTanh}};

ConvOptions Padded(std::vector<int64_t> paddings, int64_t groups = 1) {
  return {.window = {.paddings = std::move(paddings)}, .groups = groups};
}

ConvCase RandomCase(std::mt19937_64& random) {
  const auto up_to = [&](int64_t most) { return static_cast<int64_t>(random() % most) + 1; };
  const int64_t rank = up_to(3);
  const int64_t family = up_to(5);
  const bool depthwise = family == 1;
  const bool dense_3x3 = family == 2;
  const bool pointwise = family == 3;
  ConvCase test;
  ConvOptions& options = test.options;
  options.groups = depthwise ? up_to(40) : family == 4 ? up_to(4) : 1;
  const int64_t inputs = depthwise ? 1 : up_to(family == 4 ? 9 : 36);
  const int64_t outputs = depthwise ? (up_to(4) == 1 ? 2 : 1) : up_to(family == 4 ? 20 : 70);
  test.x_dims = {up_to(3), inputs * options.groups};
  test.w_dims = {outputs * options.groups, inputs};
  for (int64_t axis = 0; axis < rank; ++axis) {
    const int64_t kernel = dense_3x3 ? 3 : pointwise ? 1 : up_to(rank == 3 ? 3 : 7);
    const int64_t dilation = dense_3x3 || up_to(4) > 1 ? 1 : up_to(3);
    const int64_t most_padding = pointwise && up_to(8) > 1 ? 0 : kernel;
    const int64_t before = up_to(most_padding + 1) - 1;
    const int64_t after = up_to(most_padding + 1) - 1;
    const int64_t least = std::max<int64_t>((kernel - 1) * dilation + 1 - before - after, 1);
    test.x_dims.push_back(least + up_to(rank == 1 ? 70 : rank == 2 ? 16 : 6) - 1);
    test.w_dims.push_back(kernel);
    options.window.strides.push_back(dense_3x3 || up_to(2) == 1 ? 1 : up_to(3));
    options.window.dilations.push_back(dilation);
    options.window.paddings.insert(options.window.paddings.end(), {before, after});
  }
  options.layout = up_to(2) == 1 ? DataLayout::NHWC : DataLayout::NCHW;
  options.mode = up_to(4) == 1 ? ConvMode::kConvolution : ConvMode::kCorrelation;
  options.activation = kActivations[up_to(2) == 1 ? 0 : random() % std::size(kActivations)];
  options.residual = static_cast<Residual>(random() % 3);
  test.has_bias = up_to(3) > 1;
  return test;
}

}  // namespace

void ConvSuite::ExpectRight(const ConvCase& test, DataType dtype) const {
  DDim dims = test.x_dims;
  if (IsChannelsLast(test.options.layout)) std::rotate(&dims[1], &dims[2], dims.end());
  const DDim out_dims = ConvOutputShape(dims, test.w_dims, test.options);
  const DenseTensor x = RandomValues(dtype, dims, 1);
  const DenseTensor w = RandomValues(dtype, test.w_dims, 2);
  std::optional<DenseTensor> bias;
  std::optional<DenseTensor> residual;
  if (test.has_bias) bias = RandomValues(dtype, {test.w_dims[0]}, 3);
  if (test.options.residual != Residual::kNone) residual = RandomValues(dtype, out_dims, 4);
  const std::vector<double> expected = ReferenceConv(x, w, bias, residual, test.options);

  const auto uploaded = [&](const std::optional<DenseTensor>& host) {
    return host ? std::optional(Upload(*host)) : std::nullopt;
  };
  ConvOptions options = test.options;
  const ConvProblem problem = ConvInferMeta(x, w, bias, options);
  for (const ConvAlgorithm& algorithm : ListConvAlgorithms(context(), problem, WeightUse::kOnce)) {
    options.algorithm = algorithm.name;
    DenseTensor out = Upload(RandomTensor(dtype, out_dims));  // Dirty, with NaNs among it.
    std::optional<DenseTensor> added = uploaded(residual);
    if (added && product(out_dims) % 2 == 0) out = *added;  // In place.
    Convolve(context(), Upload(x), Upload(w), uploaded(bias), added, options, &out);
    EXPECT_TRUE(CloseTo(Download(out), expected))
        << Format("%s on %s, paddings %s, activation %d, residual %d", algorithm.name, problem,
                  DDim(options.window.paddings), int{options.activation.kind},
                  static_cast<int>(options.residual));
  }
}

void ConvSuite::ExpectRight(ConvCase test) const {
  for (const DataLayout layout : {DataLayout::NCHW, DataLayout::NHWC}) {
    test.options.layout = layout;
    ExpectRight(test, kFloat);
  }
}

void ConvSuite::ExpectRightOn(const DenseTensor& x, const DenseTensor& w,
                              ConvOptions options) const {
  const std::vector<double> expected = ReferenceConv(x, w, {}, {}, options);
  const ConvProblem problem = ConvInferMeta(x, w, {}, options);
  for (const ConvAlgorithm& algorithm :
       ListConvAlgorithms(context(), problem, WeightUse::kRepeated)) {
    options.algorithm = algorithm.name;
    EXPECT_TRUE(CloseTo(Download(Conv(context(), Upload(w), {}, options)(Upload(x))), expected))
        << Format("%s on %s, activation %d", algorithm.name, problem, int{options.activation.kind});
  }
}

TEST_P(ConvSuite, MatchesTheReferenceOnRandomShapes) {
  std::mt19937_64 random(2025);
  const std::vector<DataType>& dtypes = GetParam().dtypes;
  for (int i = 0; i < GetParam().random_cases && !HasFailure(); ++i) {
    const ConvCase test = RandomCase(random);
    ExpectRight(test, random() % 2 == 0 ? kFloat : dtypes[random() % dtypes.size()]);
  }
}

TEST_P(ConvSuite, RunsShapesThatBrokeOtherLibraries) {
  ExpectRight({{1, 1, 100, 100}, {64, 1, 3, 3}});
  ExpectRight({{1, 2, 22, 27},
               {3, 2, 3, 3},
               {.window = {.dilations = {2, 2}, .padding_mode = PaddingMode::kSame}}});
  ExpectRight({{1, 2, 6, 6},
               {3, 2, 3, 3},
               {.window = {.strides = {2, 2}, .padding_mode = PaddingMode::kSame}}});
  ExpectRight({{2, 3, 4, 4, 4}, {120, 1, 1, 1, 1}, Padded({0, 0, 1, 0, 0, 2}, 3)});
  ExpectRight({{1, 4, 1, 1}, {5, 4, 3, 3}, Padded({6, 5})});
  ExpectRight(
      {{2, 3, 3, 5, 59}, {9, 3, 3, 2, 7}, {.window = {{1, 2, 2}, {1, 0, 1, 1, 3, 9}, {1, 2, 1}}}});
  constexpr int64_t kFar = (int64_t{1} << 32) + 1;
  ExpectRight(
      {{1, 3, 4, 5}, {2, 3, 1, 2}, {.window = {.strides = {1, kFar}, .dilations = {kFar, 1}}}});
}

TEST_P(ConvSuite, RunsImagesLargerThanACache) {
  const ConvOptions added{.window = {.paddings = {1, 1}}, .residual = Residual::kBeforeActivation};
  ExpectRight({{2, 5, 203, 150}, {3, 5, 3, 3}, added});
  ExpectRight({{1, 24, 77, 60}, {24, 1, 5, 3}, {.window = {{2, 1}, {90, 2, 1, 1}}, .groups = 24}});
  ExpectRight({{2, 48, 59, 61}, {29, 48, 1, 1}, {.residual = Residual::kBeforeActivation}});
  ExpectRight({{1, 3, 70001}, {2, 3, 4}, {.window = {{3}, {5, 9}, {2}}}});
  ExpectRight({{1, 4, 31, 20, 21}, {6, 4, 3, 3, 3}, Padded({1, 0, 1})});
}

TEST_P(ConvSuite, FusesEveryActivationAndResidual) {
  const ConvCase layers[] = {{{1, 17, 5, 6}, {19, 17, 3, 3}, Padded({1, 1})},
                             {{1, 17, 5, 6}, {19, 17, 1, 1}},
                             {{1, 19, 5, 6}, {19, 1, 3, 3}, Padded({1, 1}, 19)}};
  int round = 0;
  for (const Activation& activation : kActivations) {
    for (ConvCase test : layers) {
      test.options.activation = activation;
      test.options.residual = static_cast<Residual>(round++ / 2 % 3);
      ExpectRight(test);
    }
  }
}

TEST_P(ConvSuite, FlipsTheKernelForATrueConvolution) {
  const float signal[] = {1, 2, 3, 4};
  const float taps[] = {1, 0, -2};
  const DenseTensor x = Upload(DenseTensor::Borrow(signal, kFloat, {1, 1, 4}));
  const DenseTensor w = Upload(DenseTensor::Borrow(taps, kFloat, {1, 1, 3}));
  EXPECT_TRUE(CloseTo(Download(Conv(context(), w, {}, {})(x)), {-5, -6}));
  EXPECT_TRUE(
      CloseTo(Download(Conv(context(), w, {}, {.mode = ConvMode::kConvolution})(x)), {1, 0}));
}

TEST_P(ConvSuite, AccumulatesHalfPrecisionInFloat) {
  for (const DataType dtype : GetParam().dtypes)
    ExpectRight({{1, 3000, 2, 2}, {2, 3000, 2, 2}}, dtype);
}

TEST_P(ConvSuite, KeepsNanAndInfinityToTheWindowsThatReadThem) {
  DenseTensor x = RandomValues(kFloat, {1, 12, 12, 16});
  x.data<float>()[(2 * 12 + 3) * 16] = NAN;
  x.data<float>()[(9 * 12 + 8) * 16 + 5] = INFINITY;
  for (const int64_t groups : {1, 16}) {
    const DenseTensor w = RandomValues(kFloat, {16, 16 / groups, 3, 3});
    ConvOptions options = Padded({1, 1}, groups);
    options.layout = DataLayout::NHWC;
    ExpectRightOn(x, w, options);
  }
}

TEST_P(ConvSuite, PassesNanThroughEveryActivation) {
  for (const DataType dtype : GetParam().dtypes) {
    DenseTensor x = RandomValues(dtype, {1, 3, 4, 9});
    std::memset(x.data(), 0xFF, SizeOf(dtype));  // A NaN in every floating dtype.
    const DenseTensor w = RandomValues(dtype, {5, 3, 3, 3});
    for (const Activation& activation : kActivations) {
      ExpectRightOn(x, w, {.activation = activation});
    }
  }
}

TEST_P(ConvSuite, ConvOwnsItsWeightsAndTakesManyShapes) {
  const DenseTensor w = RandomValues(kFloat, {20, 6, 3, 3});
  DenseTensor given = Upload(w);
  const Conv conv(context(), given, {}, {});
  Copy(context(), Upload(RandomValues(kFloat, w.dims(), 9)), &given);
  for (const DDim& dims : {DDim{1, 6, 8, 10}, DDim{2, 6, 12, 6}, DDim{1, 6, 8, 10}}) {
    const DenseTensor x = RandomValues(kFloat, dims);
    EXPECT_TRUE(CloseTo(Download(conv(Upload(x))), ReferenceConv(x, w, {}, {}, {})));
  }
  EXPECT_EQ(conv(Upload(RandomValues(kFloat, {0, 6, 8, 10}))).dims(), DDim({0, 20, 6, 8}));
}

TEST_P(ConvSuite, TakesViewsAndAnOutputThatIsItsInput) {
  const DenseTensor x = RandomValues(kFloat, {1, 5, 7, 7});
  const DenseTensor w = RandomValues(kFloat, {5, 5, 3, 3});
  ConvOptions options = Padded({1, 1});
  options.residual = Residual::kBeforeActivation;
  const DenseTensor turned = ReferenceTranspose(x, {0, 1, 3, 2});
  DenseTensor view = Upload(turned).View(x.dims(), {245, 49, 1, 7});
  Convolve(context(), view, Upload(w), {}, view, options, &view);
  EXPECT_TRUE(CloseTo(Download(Contiguous(context(), view)), ReferenceConv(x, w, {}, x, options)));
}

TEST_P(ConvSuite, SearchesWithinItsLimitsAndRemembersTheFastest) {
  const DenseTensor x = Upload(RandomValues(kFloat, {1, 16, 11, 13}));
  const DenseTensor w = Upload(RandomValues(kFloat, {16, 16, 3, 3}));
  const std::vector<ConvTiming> timings = ConvFindAlgo(context(), x, w, {}, {.seconds = 0.01});
  ASSERT_FALSE(timings.empty());
  EXPECT_TRUE(std::ranges::is_sorted(timings, {}, &ConvTiming::seconds));
  EXPECT_EQ(Conv(context(), w, {}, {}).Prepare(x)->algorithm(), timings[0].name);

  const int64_t limit = std::ranges::min(timings, {}, &ConvTiming::workspace_bytes).workspace_bytes;
  const std::vector<ConvTiming> frugal = ConvFindAlgo(context(), x, w, {}, {0, limit});
  ASSERT_FALSE(frugal.empty());
  for (const ConvTiming& timing : frugal) EXPECT_EQ(timing.workspace_bytes, limit);

  EXPECT_THAT([&] { Conv(context(), w, {}, {.algorithm = "fft"})(x); },
              Refuses<errors::InvalidArgument>(timings[0].name));
}

TEST_P(ConvSuite, RefusesABadResidualOrOutputAndChangesNothing) {
  const DenseTensor x = Upload(RandomValues(kFloat, {1, 2, 4, 4}));
  const DenseTensor w = Upload(RandomValues(kFloat, {2, 2, 3, 3}));
  DenseTensor out = x;
  EXPECT_THAT(
      [&] { Convolve(context(), x, w, {}, {}, {.residual = Residual::kBeforeActivation}, &out); },
      Refuses<errors::InvalidArgument>("residual"));
  EXPECT_THAT(
      [&] { Convolve(context(), x, w, {}, x, {.residual = Residual::kAfterActivation}, &out); },
      Refuses<errors::InvalidArgument>("residual has shape [1, 2, 4, 4]"));
  EXPECT_EQ(out.data(), x.data());
  out = DenseTensor::Borrow(out.data(), kFloat, x.dims(), {}, x.place());
  EXPECT_THAT([&] { Convolve(context(), x, w, {}, {}, {}, &out); },
              Refuses<errors::InvalidArgument>("out has shape [1, 2, 4, 4]"));
}

// Its windows, written out, would take 4.3 GiB.
TEST_P(HugeConvSuite, RunsALargeVolumeInBoundedWorkspace) {
  const DenseTensor x = RandomValues(kFloat, {1, 140, 140, 140, 16});
  const DenseTensor w = RandomValues(kFloat, {2, 16, 3, 3, 3});
  ConvOptions options = Padded({1, 1, 1});
  options.layout = DataLayout::NDHWC;
  const Conv conv(context(), Upload(w), {}, options);
  EXPECT_LT(conv.Prepare(x)->workspace_bytes(), x.nbytes());
  EXPECT_TRUE(CloseTo(Download(conv(Upload(x))), ReferenceConv(x, w, {}, {}, options)));
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(ConvSuite);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(HugeConvSuite);

}  // namespace phi::test
