#include "phi/kernels/permute/lower_transform.h"

#include "test/support/tensors.h"

namespace phi::test {
namespace {

// The steps for dense bytes, as text.
std::string Lower(const DDim& dims, TransformOptions options, Padding padding = Padding::kFilled) {
  options.dtype = DataType::UINT8;
  const DenseTensor x(DataType::UINT8, dims);
  DenseTensor out;
  MetaTensor meta(&out);
  const TransformSpec spec = TransformInferMeta(x, options, &meta);
  return Format("%s", LowerTransform({spec, x, out}, padding));
}

TEST(LowerTransform, MakesOneMoveOfWholeBlocks) {
  EXPECT_EQ(Lower({2, 32, 5, 7}, {"NCHW", "NCHW16c"}),
            "move 0->0: 4:(560->560) 35:(1->16) 16:(35->1)\n");
}

TEST(LowerTransform, FillsOrAttachesThePadding) {
  EXPECT_EQ(Lower({5, 10}, {"CW", "CW4c"}),
            "fill at 41: 3-byte elements, extent:(source->destination stride) [10:(0->4)]\n"
            "move 0->0: 10:(1->4) 4:(10->1)\n"
            "move 40->40: 10:(1->4)\n");
  EXPECT_EQ(Lower({5, 10}, {"CW", "CW4c"}, Padding::kAttached),
            "move 0->0: 10:(1->4) 4:(10->1)\n"
            "move 40->40: 10:(1->4) 1:(10->1)+3\n");
}

TEST(LowerTransform, ReadsReversedChannelsBackwardsAndKeepsThemApart) {
  EXPECT_EQ(Lower({4, 5, 3},
                  {.src = "HWC", .dst = "CHW", .alpha = {1, 2, 3}, .channel_order = {2, 1, 0}}),
            "move 2->0: 3:(-1->20)c 20:(3->1)\n");
}

TEST(LowerTransform, RefusesToMakeEndlessSteps) {
  const auto lower = [] {
    Lower({99, 99, 99, 99, 11, 11, 11, 11}, {"ABCD11a11b11c11d", "ABCD13a13b13c13d"});
  };
  EXPECT_THAT(lower, Refuses<errors::InvalidArgument>("more than 65536 separate moves"));
}

}  // namespace
}  // namespace phi::test
