#include "phi/infermeta/transform.h"

#include "test/support/tensors.h"

namespace phi::test {
namespace {

using enum DataType;

struct Inferred {
  Inferred(DataType dtype, const DDim& dims, const TransformOptions& options) {
    MetaTensor meta(&out);
    arithmetic = TransformInferMeta(DenseTensor(dtype, dims), options, &meta).arithmetic;
  }

  DenseTensor out;
  std::optional<Arithmetic> arithmetic;
};

TEST(TransformInferMeta, PadsBlocksAndCropsThem) {
  EXPECT_EQ(Inferred(INT8, {2, 5, 6, 7}, {"NCHW", "NCHW4c"}).out.dims(), DDim({2, 2, 6, 7, 4}));
  EXPECT_EQ(Inferred(INT8, {2, 7, 4}, {"CW4c", "WC"}).out.dims(), DDim({7, 8}));
  EXPECT_EQ(
      Inferred(INT8, {2, 7, 4}, {.src = "CW4c", .dst = "WC", .extents = {{"C", 5}}}).out.dims(),
      DDim({7, 5}));
}

TEST(TransformInferMeta, TagsOnlyTheLayoutsThatHaveATag) {
  EXPECT_EQ(Inferred(INT8, {2, 5, 6, 7}, {"NCHW", "nhwc"}).out.layout(), DataLayout::NHWC);
  EXPECT_EQ(Inferred(INT8, {2, 5, 6, 7}, {"NCHW", "NCHW4c"}).out.layout(), DataLayout::ANY);
}

TEST(TransformInferMeta, ComputesOnlyWhereItMustAndWidelyEnough) {
  EXPECT_FALSE(Inferred(INT64, {2}, {"C", "C", {1, 1}, {0, 0}}).arithmetic);
  EXPECT_FALSE(Inferred(FLOAT16, {2}, {"C", "C", {2}}).arithmetic->in_double);
  EXPECT_TRUE(Inferred(FLOAT16, {2}, {"C", "C", {1e-60}}).arithmetic->in_double);
  EXPECT_TRUE(Inferred(INT32, {2}, {.src = "C", .dst = "C", .dtype = INT8}).arithmetic->in_double);
}

TEST(TransformInferMeta, NamesWhatIsWrong) {
  const std::pair<TransformOptions, std::string> faults[] = {
      {{"CW4c", "CH"}, "only 'CH' has H"},
      {{"CW", "WC"}, "'CW' has 2 axes, but x has 3"},
      {{"CW8c", "WC"}, "needs extent 8 on axis 2"},
      {{.src = "CW4c", .dst = "WC", .extents = {{"C", 4}}},
       "C=4, but shape [2, 7, 4] in 'CW4c' holds 5 to 8"},
      {{.src = "CW4c", .dst = "WC", .extents = {{"W", 6}}}, "holds 7"},
      {{.src = "CW4c", .dst = "WC", .extents = {{"H", 6}}}, "extents names 'H'"},
      {{"CW4c", "WC", {1, 2, 3}}, "alpha has 3 values, but there are 8 channels (extents"},
      {{"OIW", "WIO", {1}, {1, 2}}, "shift has 2 values, but layout 'OIW' has no channel axis"},
      {{.src = "CHW", .dst = "HWC", .channel_order = {2, 1, 0}}, "channel_order has 3 values"},
      {{.src = "CHW", .dst = "HWC", .channel_order = {0, -1}}, "holds -1, outside 0 to 1"},
      {{"CHW", "HWC", {0.5}}, "scaling uint8 needs the result's dtype"}};
  for (const auto& fault : faults) {
    const auto infer = [&] { return Inferred(UINT8, {2, 7, 4}, fault.first); };
    EXPECT_THAT(infer, Refuses<errors::InvalidArgument>(fault.second));
  }
  EXPECT_THAT([] { return Inferred(UINT8, {INT64_MAX}, {"C", "C4c"}); },
              Refuses<errors::InvalidArgument>("overflows"));
  EXPECT_THAT([] { return Inferred(COMPLEX64, {2}, {"C", "C", {2}}); },
              Refuses<errors::InvalidType>("cannot cast or scale complex64"));
}

}  // namespace
}  // namespace phi::test
