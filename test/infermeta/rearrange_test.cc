#include "phi/infermeta/rearrange.h"

#include "phi/infermeta/transpose.h"
#include "test/infermeta/mutations.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

RearrangeSpec Infer(const DDim& dims, std::string_view pattern, const AxisExtents& extents = {}) {
  return InferRearrange(dims, RearrangePattern(pattern), extents);
}

TEST(InferRearrange, IsOneTransposeBetweenSplitShapes) {
  const RearrangeSpec spec = Infer({1, 6, 5}, "b (h p) w -> b h (w p)", {{"p", 2}});
  EXPECT_EQ(spec.out_dims, DDim({1, 3, 10}));
  EXPECT_EQ(spec.x.dims, DDim({3, 2, 5}));
  EXPECT_EQ(spec.x.Strides({999, -10, 2}), DDim({-20, -10, 2}));
  EXPECT_THAT(spec.perm, testing::ElementsAre(0, 2, 1));
}

TEST(InferRearrange, TakesAnEllipsisAsAnEditorWritesIt) {
  EXPECT_EQ(Infer({2, 3, 4}, "a … -> (…) a").out_dims, DDim({12, 2}));
}

TEST(InferRearrange, PointsAtTheFault) {
  struct Fault {
    std::string pattern;
    std::string cause;
    AxisExtents extents = {};
  };
  std::string many_axes = "a b -> a b";
  for (int i = 0; i < kMaxRank; ++i) many_axes += " 1";
  const Fault faults[] = {
      {"a b", "column 4: expected '->'"},
      {"a b -> b -> a", "column 10: a pattern has only one '->'"},
      {"a, b -> b a", "column 2: unexpected character ','"},
      {"a (b -> b a", "column 3: '(' is never closed"},
      {"a b) -> b a", "column 4: ')' closes nothing"},
      {"a ((b)) -> b a", "column 4: parentheses do not nest"},
      {"a a -> a", "column 3: 'a' is repeated on the left"},
      {"... -> ... ...", "column 12: '...' is repeated on the right"},
      {"a b -> a b c", "column 12: 'c' is only on the right"},
      {"a (b 2) -> a b", "column 6: the only number"},
      {"a 2b -> a 2b", "column 3: '2b' is no name"},
      {"a .. -> a ..", "column 3: '..' is no name"},
      {"(a ...) -> a ...", "column 4: '...' cannot be in parentheses"},
      {"a -> a", "has 1 axes, but x has 2"},
      {"a b c ... -> a b c ...", "at least 3 axes"},
      {"a 1 -> a", "column 3: axis 1 has extent 6, not 1"},
      {"a (b c) -> a b c", "column 6: cannot split extent 6: give 'b' or 'c'"},
      {"a (b c) -> a b c", "column 3: axis 1 has extent 6, which 4 does not divide", {{"b", 4}}},
      {"a (b c) -> a b c", "which 0 does not divide", {{"b", 0}}},
      {"a (b c) -> a b c", "column 4: b=-2 is negative", {{"b", -2}, {"c", -3}}},
      {"a (b c) -> a b c", "overflows", {{"b", int64_t{1} << 40}, {"c", int64_t{1} << 40}}},
      {"a b -> b a", "no axis is named 'z'", {{"z", 1}}},
      {many_axes, "at most 64 axes"},
      {std::string(4097, ' '), "at most 4096 bytes"}};
  for (const Fault& fault : faults) {
    const auto infer = [&] { Infer({2, 6}, fault.pattern, fault.extents); };
    EXPECT_THAT(infer, Refuses<errors::InvalidArgument>(fault.cause));
  }
}

TEST(InferRearrange, KeepsEveryElementOrRefusesDamagedTextInOneLine) {
  Mutations texts({"b (h p) w -> b h (w p)", "... (p c) -> (c ...) () p", "p 1 é … -> é (p …) 1"});
  constexpr int64_t kExtents[] = {0, 1, 1, 2, 2, 2, 4, 6, 6, int64_t{1} << 31, INT64_MAX};
  const auto any_extent = [&] { return kExtents[texts.Below(std::size(kExtents))]; };
  int read = 0;
  for (int i = 0; i < 5000; ++i) {
    const std::string text = texts.Next();
    const DDim dims{any_extent(), any_extent(), any_extent()};
    try {
      const RearrangeSpec spec = Infer(dims, text, {{"p", any_extent()}});
      ASSERT_EQ(product(spec.out_dims), product(dims)) << text;
      ASSERT_EQ(Permute(spec.x.dims, {spec.perm.begin(), spec.perm.end()}), spec.out.dims) << text;
      ++read;
    } catch (const errors::InvalidArgument& error) {
      ASSERT_THAT(error.what(), testing::Not(testing::HasSubstr("\n")));
    }
  }
  EXPECT_GT(read, 100);
}

}  // namespace
}  // namespace phi::test
