#include "test/support/transform_suite.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "phi/api/rearrange.h"
#include "phi/api/transform.h"
#include "phi/infermeta/transpose.h"
#include "test/support/transform_reference.h"

namespace phi::test {
namespace {

using enum DataType;
using testing::ElementsAre;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A view in a flat buffer of `size` elements, with a margin on each side.
struct Window {
  Window(const DDim& view_dims, uint64_t seed) : dims(view_dims), strides(view_dims) {
    std::minstd_rand random(seed);
    const auto sometimes = [&](int odds) { return seed != 0 && random() % odds == 0; };
    for (int axis = dims.size() - 1; axis >= 0; --axis) {
      if (sometimes(8)) size *= 2;
      strides[axis] = sometimes(5) ? -size : size;
      if (strides[axis] < 0) offset += size * (dims[axis] - 1);
      size *= dims[axis] + (sometimes(4) ? 1 : 0);
    }
    offset += static_cast<int64_t>(seed % 7);
    size += 136;
  }

  DenseTensor In(const DenseTensor& buffer) const { return buffer.View(dims, strides, offset); }

  DDim dims;
  DDim strides;
  int64_t offset = 64;
  int64_t size = 1;
};

// `count` different coefficients that no float holds exactly.
std::vector<double> Ramp(int64_t count, double first) {
  std::vector<double> values(count);
  for (int64_t i = 0; i < count; ++i)
    values[i] = first + 0.7 * static_cast<double>(i % 11) / 11 + 1e-3 * static_cast<double>(i);
  return values;
}

std::string RandomLayout(std::string letters, std::mt19937_64& random) {
  if (random() % 3 != 0) std::ranges::shuffle(letters, random);
  std::vector<std::string> axes;
  for (const char letter : letters) axes.emplace_back(1, letter);
  for (int blocks = 0; blocks < 3 && random() % 2 == 0; ++blocks) {
    constexpr int kSizes[] = {1, 2, 3, 4, 4, 8, 16, 16};
    const char letter = random() % 2 == 0 ? 'C' : letters[random() % letters.size()];
    const auto place = random() % 4 == 0 ? axes.begin() + random() % axes.size() : axes.end();
    axes.insert(place,
                Format("%d%s", kSizes[random() % 8 / (1 + blocks)], char(letter - 'A' + 'a')));
  }
  return std::accumulate(axes.begin(), axes.end(), std::string());
}

TransformCase RandomCase(bool scales, std::mt19937_64& random) {
  const std::string letters = std::string("CHNW").substr(0, 1 + random() % 4);
  TransformCase test{{}, {RandomLayout(letters, random), RandomLayout(letters, random)}};
  TransformOptions& options = test.options;
  std::uniform_real_distribution log_extent(0.0, std::min(13.0 / std::ssize(letters), 5.5));
  for (const char letter : letters) {
    options.extents[{letter}] = std::llround(std::exp(log_extent(random)));
  }
  const LayoutString src(options.src);
  for (const auto [letter, block] : src.axes()) {
    const int64_t size = src.BlockSize(letter);
    test.dims.push_back(block != 0 ? block : (options.extents[{letter}] + size - 1) / size);
  }
  const int64_t channels = options.extents["C"];
  if (random() % 4 == 0) {
    options.channel_order = ReversedAxes(static_cast<int>(channels));
    if (random() % 2 == 0) std::ranges::shuffle(options.channel_order, random);
  }
  if (scales) {
    options.alpha = Ramp(random() % 2 == 0 ? channels : 1, 0.3);
    options.shift = Ramp(random() % 2 == 0 ? channels : 1, -2.1);
    options.beta = random() % 4 == 0 ? 0.3 : 0;
  }
  test.src_view = random() % 4 == 0 ? random() : 0;
  test.dst_view = random() % 4 == 0 ? random() : 0;
  return test;
}

}  // namespace

bool TransformSuite::Supports(DataType dtype) const {
  return std::ranges::contains(GetParam().dtypes, dtype);
}

std::vector<DataType> TransformSuite::NumberTypes() const {
  std::vector<DataType> dtypes;
  std::ranges::copy_if(kArithmeticDataTypes, std::back_inserter(dtypes),
                       [this](DataType dtype) { return Supports(dtype); });
  return dtypes;
}

DenseTensor TransformSuite::Run(const DenseTensor& host, const TransformOptions& options) const {
  DenseTensor out;
  Transform(context(), Upload(host), options, &out);
  return Download(out);
}

void TransformSuite::ExpectRight(const TransformCase& test, DataType from, DataType to) const {
  TransformOptions shape_only = test.options;
  shape_only.beta = 0;
  DenseTensor result(to, {});
  MetaTensor meta(&result);
  const bool casts =
      TransformInferMeta(DenseTensor(from, test.dims), shape_only, &meta).arithmetic.has_value();
  const Window src(test.dims, test.src_view);
  const Window dst(result.dims(), test.dst_view);
  const DenseTensor input = (casts ? RandomNumbers : RandomTensor)(from, {src.size}, 1);
  const DenseTensor expected =
      (test.options.beta != 0 ? RandomNumbers : RandomTensor)(to, {dst.size}, 2);

  const DenseTensor output = Upload(expected);
  DenseTensor out = dst.In(output);
  Transform(context(), src.In(Upload(input)), test.options, &out);

  const DenseTensor actual = Download(output);
  DenseTensor expected_view = dst.In(expected);
  ReferenceTransform(src.In(input), test.options, dst.In(actual), &expected_view);
  EXPECT_TRUE(SameBits(actual, expected))
      << Format("%s %s %s to %s %s, strides %s -> %s, %d alphas, %d shifts, beta %s, %d reordered",
                from, test.options.src, test.dims, to, test.options.dst, src.strides, dst.strides,
                test.options.alpha.size(), test.options.shift.size(), test.options.beta,
                test.options.channel_order.size());
}

void TransformSuite::ExpectRightSixteenBitCasts(const std::string& axis) const {
  for (const DataType half : {FLOAT16, BFLOAT16}) {
    if (!Supports(half)) continue;
    std::vector<uint16_t> bits(1 << 16);
    std::ranges::iota(bits, 0);
    const DenseTensor x = DenseTensor::Borrow(bits.data(), half, {1 << 16});
    const auto cast = [&](const DenseTensor& from, DataType to, double alpha) {
      const TransformOptions options{.src = axis, .dst = axis, .alpha = {alpha}, .dtype = to};
      DenseTensor actual = Run(from, options);
      DenseTensor expected = RandomTensor(to, from.dims());
      ReferenceTransform(from, options, actual, &expected);
      EXPECT_TRUE(SameBits(actual, expected)) << from.dtype() << " to " << to << " by " << alpha;
      return actual;
    };
    const DenseTensor wide = cast(x, FLOAT32, 1);
    for (const double alpha : {1.0, 1.5, 0.3}) cast(wide, half, alpha);
  }
}

TEST_P(TransformSuite, MovesEveryBitPatternOfEveryDtype) {
  for (const DataType dtype : GetParam().dtypes) {
    ExpectRight({{2, 19, 7, 9}, {"NCHW", "NCHW8c"}}, dtype, dtype);
  }
}

TEST_P(TransformSuite, MovesBetweenNamedLayouts) {
  const TransformCase tests[] = {
      {{2, 5, 6, 7}, {"NCHW", "NHWC"}},
      {{2, 5, 6, 7}, {"nhwc", "chwn"}},
      {{2, 3, 4, 5, 6}, {"NCDHW", "NDHWC"}},
      {{9, 7, 3, 3}, {"OIHW", "HWIO"}},
      {{35, 18, 3, 3}, {"OIHW", "OIHW16i16o"}},
      {{35, 18, 1, 3}, {"OIHW", "OIHW4i16o4i"}},
      {{3, 2, 3, 3, 16, 16},
       {.src = "OIHW16i16o", .dst = "HWIO", .extents = {{"O", 35}, {"I", 18}}}},
      {{2, 31, 33, 3}, {"NHWC", "NCHW_VECT_C"}},
      {{2, 3, 31, 33}, {"NCHW", "NCHW32c"}},
      {{2, 1, 31, 33, 4}, {.src = "NCHWc4", .dst = "NHWC", .extents = {{"C", 3}}}},
      {{2, 9, 5, 3}, {.src = "NCW3c", .dst = "NCW4c", .extents = {{"C", 26}}}},
      {{31, 33, 4}, {.src = "HWC", .dst = "CHW", .channel_order = {2, 1, 0, 3}}},
      {{}, {"", ""}}};
  for (const TransformCase& test : tests) {
    ExpectRight(test, UINT8, UINT8);
    ExpectRight(test, FLOAT32, FLOAT32);
    ExpectRight(test, FLOAT32, INT8);
  }
}

TEST_P(TransformSuite, ZeroesThePaddingOfADirtyOutput) {
  const DenseTensor x = RandomTensor(FLOAT32, {1, 2, 1, 1, 16});
  DenseTensor out = Upload(TensorOf(FLOAT32, {1, 5, 1, 1, 4}, std::vector(20, kNaN)));
  Transform(context(), Upload(x), {.src = "NCHW16c", .dst = "NCHW4c", .extents = {{"C", 17}}},
            &out);
  const DenseTensor result = Download(out);
  EXPECT_TRUE(SameBits(result.View({17}, {1}), x.View({17}, {1})));
  EXPECT_TRUE(SameBits(result.View({3}, {1}, 17), TensorOf(FLOAT32, {3}, {0, 0, 0})));

  const TransformOptions shifted{
      .src = "NCHW16c", .dst = "NCHW4c", .shift = {5}, .beta = 2, .extents = {{"C", 17}}};
  ExpectRight({{2, 2, 9, 11, 16}, shifted}, FLOAT32, FLOAT32);
}

TEST_P(TransformSuite, NeverReadsTheOutputWhenBetaIsZero) {
  const DDim dims{1, 67, 131, 3};
  const DenseTensor x = RandomTensor(UINT8, dims);
  DenseTensor out = Upload(TensorOf(FLOAT32, {1, 3, 67, 131}, std::vector(product(dims), kNaN)));
  Transform(context(), Upload(x), {.src = "NHWC", .dst = "NCHW", .alpha = {0.5}}, &out);
  EXPECT_THAT(NumbersIn(Download(out)), testing::Each(testing::Not(testing::IsNan())));
}

TEST_P(TransformSuite, NormalisesImages) {
  for (const DataType to : NumberTypes()) {
    for (const char* dst : {"NCHW", "NHWC", "NCHW4c"}) {
      const TransformOptions options{"NHWC", dst, Ramp(3, 0.01), Ramp(3, -2), 0, to, {2, 1, 0}};
      ExpectRight({{2, 61, 83, 3}, options}, UINT8, to);
    }
  }
}

TEST_P(TransformSuite, CastsAndScalesBetweenAllDtypes) {
  for (const DataType from : NumberTypes()) {
    for (const DataType to : NumberTypes()) {
      ExpectRight({{2, 21, 5, 7}, {"NCHW", "NHWC"}}, from, to);
      ExpectRight({{2, 21, 5, 7}, {"NCHW", "NHWC", Ramp(21, 0.3), Ramp(21, -3)}}, from, to);
      ExpectRight({{2, 5, 7, 21}, {"NHWC", "NCHW", Ramp(21, 0.3), {0.1}, -0.7}}, from, to);
    }
  }
}

TEST_P(TransformSuite, ScalesTensorsOfManyTiles) {
  ExpectRight({{1, 301, 23, 29}, {"NCHW", "NHWC", Ramp(301, 0.3), {1}}}, FLOAT32, BFLOAT16);
  ExpectRight({{1, 23, 29, 301}, {"NHWC", "NCHW", Ramp(301, 0.3), {1}, 2}}, FLOAT32, FLOAT32);
  ExpectRight({{2, 37, 41, 43}, {"NCHW", "NCHW16c", Ramp(37, 0.3)}}, INT8, FLOAT32);
  ExpectRight({{3, 10007}, {"NC", "NC", Ramp(10007, 0.3)}}, UINT8, FLOAT32);
}

TEST_P(TransformSuite, RoundsTiesToEvenAndSaturates) {
  const DenseTensor x =
      TensorOf(FLOAT32, {10}, {0.5, 1.5, 2.5, -0.5, -1.5, 127.5, 1e20, -1e20, kInfinity, kNaN});
  EXPECT_THAT(NumbersIn(Run(x, {.src = "W", .dst = "W", .dtype = UINT8})),
              ElementsAre(0, 2, 2, 0, 0, 128, 255, 0, 255, 0));
  EXPECT_THAT(NumbersIn(Run(x, {.src = "W", .dst = "W", .dtype = INT8})),
              ElementsAre(0, 2, 2, 0, -2, 127, 127, -128, 127, 0));
  const DenseTensor ties = TensorOf(FLOAT32, {4}, {257, 259, 0x1.8p-133, 0x1.ffp127});
  EXPECT_THAT(NumbersIn(Run(ties, {.src = "W", .dst = "W", .dtype = BFLOAT16})),
              ElementsAre(256, 260, 0x1p-132, kInfinity));
}

TEST_P(TransformSuite, KeepsEveryDigitOfInt32AndFloat64) {
  if (!Supports(INT32) || !Supports(FLOAT64)) GTEST_SKIP() << "the back end lacks these dtypes";
  const DenseTensor whole = TensorOf(INT32, {3}, {16777217, 2147483646, 2147483647});
  EXPECT_THAT(NumbersIn(Run(whole, {.src = "W", .dst = "W", .shift = {1}, .dtype = INT32})),
              ElementsAre(16777218, 2147483647, 2147483647));
  // Through a float, each of these would become a tie first, and then round the wrong way.
  const DenseTensor near_ties =
      TensorOf(FLOAT64, {4}, {2049 + 1e-9, 2051 - 1e-9, 65520 - 1e-9, -0x1.0000000001p-25});
  EXPECT_THAT(NumbersIn(Run(near_ties, {.src = "W", .dst = "W", .dtype = FLOAT16})),
              ElementsAre(2050, 2050, 65504, -0x1p-24));
  EXPECT_THAT(NumbersIn(Run(TensorOf(FLOAT64, {2}, {257 + 1e-9, 1e300}),
                            {.src = "W", .dst = "W", .dtype = BFLOAT16})),
              ElementsAre(258, kInfinity));
}

TEST_P(TransformSuite, TakesCoefficientsOutsideTheRangeOfFloat) {
  const DenseTensor x = TensorOf(FLOAT32, {2}, {0, 0x1p-100});
  EXPECT_THAT(NumbersIn(Run(x, {.src = "W", .dst = "W", .alpha = {0x1p200}})),
              ElementsAre(0, 0x1p100));
}

TEST_P(TransformSuite, WidensAndNarrowsEverySixteenBitPattern) { ExpectRightSixteenBitCasts("W"); }

TEST_P(TransformSuite, MatchesTheReferenceOnRandomLayouts) {
  std::mt19937_64 random(2025);
  const std::vector<DataType> dtypes = NumberTypes();
  for (int i = 0; i < GetParam().random_cases && !HasFailure(); ++i) {
    const bool scales = i % 3 != 0;
    const DataType from = dtypes[random() % dtypes.size()];
    const DataType to = scales ? dtypes[random() % dtypes.size()] : from;
    ExpectRight(RandomCase(scales, random), from, to);
  }
}

TEST_P(TransformSuite, TakesTheInputAsTheOutput) {
  const DenseTensor host = RandomNumbers(FLOAT32, {3, 70, 70});
  const TransformOptions options{.src = "CHW", .dst = "CWH", .alpha = {1, 2, 4}, .beta = 0.5};
  DenseTensor separate = Upload(host);
  Transform(context(), Upload(host), options, &separate);
  DenseTensor x = Upload(host);
  const void* storage = x.data();
  Transform(context(), x, options, &x);
  EXPECT_EQ(x.data(), storage);
  EXPECT_TRUE(SameBits(Download(x), Download(separate)));
}

TEST_P(TransformSuite, GivesAnEmptyResultItsShape) {
  const DenseTensor out = Run(RandomTensor(FLOAT32, {0, 5, 7}), {"NCW", "NCW4c", Ramp(5, 2)});
  EXPECT_EQ(out.dims(), DDim({0, 2, 7, 4}));
}

TEST_P(TransformSuite, RefusesBadArgumentsAndWritesNothing) {
  const DenseTensor x = Upload(RandomTensor(FLOAT32, {3, 4}));
  const DenseTensor before = RandomTensor(FLOAT32, {4, 3}, 7);
  DenseTensor out = Upload(before);
  const std::pair<TransformOptions, std::string> faults[] = {
      {{"CW", "WH"}, "only 'CW' has C"},
      {{"CW", "WC", {1, 2}}, "alpha has 2 values, but there are 3 channels"},
      {{"CW", "CW", {1}, {0}, 1}, "needs an out of shape [3, 4]"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { Transform(context(), x, fault.first, &out); },
                Refuses<errors::InvalidArgument>(fault.second));
  }
  DenseTensor folded = out.View({4, 3}, {1, 1});
  EXPECT_THAT([&] { Transform(context(), x, {"CW", "WC", {2}}, &folded); },
              Refuses<errors::InvalidArgument>("overlaps itself"));
  EXPECT_TRUE(SameBits(Download(out), before));
}

TEST_P(TransformSuite, TransfersLayoutByTag) {
  const DenseTensor host = RandomTensor(FLOAT32, {2, 3, 4, 5});
  DenseTensor x = Upload(host);
  TransferLayout(context(), x, DataLayout::NHWC, &x);
  EXPECT_EQ(x.layout(), DataLayout::NHWC);
  EXPECT_TRUE(SameBits(Download(x), ReferenceTranspose(host, {0, 2, 3, 1})));
  DenseTensor back;
  TransferLayout(context(), x, DataLayout::NCHW, &back);
  EXPECT_EQ(back.layout(), DataLayout::NCHW);
  EXPECT_TRUE(SameBits(Download(back), host));
}

TEST_P(TransformSuite, RearrangesAViewIntoAView) {
  const DenseTensor host = RandomTensor(FLOAT32, {2, 6, 10});
  const DenseTensor expected = RandomTensor(FLOAT32, {2, 3, 21}, 2);
  const DenseTensor output = Upload(expected);
  DenseTensor out = output.View({2, 3, 10}, {63, 21, 2});
  Rearrange(context(), Upload(host).View({2, 6, 5}, {60, 10, -2}, 9), "b (h p) w -> b h (w p)",
            {{"p", 2}}, &out);
  DenseTensor split = expected.View({2, 3, 5, 2}, {63, 21, 4, 2});
  ReferenceTranspose(host.View({2, 3, 2, 5}, {60, 20, 10, -2}, 9), {0, 1, 3, 2}, &split);
  EXPECT_TRUE(SameBits(Download(output), expected));
}

// The result is too large for any cache, and its rows start at odd addresses.
TEST_P(HugeTransformSuite, NormalisesABatchOfFrames) {
  const TransformOptions options{"NHWC", "NCHW",    Ramp(3, 0.01), Ramp(3, -2),
                                 0,      UNDEFINED, {2, 1, 0}};
  ExpectRight({{8, 1081, 1921, 3}, options}, UINT8, FLOAT32);
}

TEST_P(HugeTransformSuite, CastsMoreThanTwoToTheThirtyFirstElements) {
  const int64_t pixels = (int64_t{1} << 31) / 3 + 1000;
  const DenseTensor x = RandomTensor(UINT8, {pixels, 3});
  const DenseTensor out = Run(x, {.src = "WC", .dst = "CW", .shift = {-128}, .dtype = INT8});
  const auto* from = x.data<uint8_t>();
  const auto* to = out.data<int8_t>();
  int64_t wrong = 0;
  for (int64_t i = 0; i < 3 * pixels; ++i) wrong += to[i % 3 * pixels + i / 3] != from[i] - 128;
  EXPECT_EQ(wrong, 0);
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(TransformSuite);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(HugeTransformSuite);

}  // namespace phi::test
