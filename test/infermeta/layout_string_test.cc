#include "phi/infermeta/layout_string.h"

#include "test/infermeta/mutations.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

std::string Canonical(std::string_view text) { return Format("%s", LayoutString(text)); }

TEST(LayoutString, ReadsEverySpelling) {
  EXPECT_EQ(Canonical("nHwC"), "NHWC");
  EXPECT_EQ(Canonical("NCHW_VECT_C"), "NCHW4c");
  EXPECT_EQ(Canonical("nchw_vect_c"), "NCHW4c");
  EXPECT_EQ(Canonical("NCHWc4"), "NCHW4c");
  EXPECT_EQ(Canonical("CHWNc8"), "CHWN8c");
  EXPECT_EQ(Canonical(""), "");
  EXPECT_EQ(LayoutString("OIHW4i16o4i").BlockSize('I'), 16);
}

TEST(LayoutString, PointsAtTheFault) {
  std::string many_blocks = "C";
  for (int i = 0; i < kMaxRank; ++i) many_blocks += "1c";
  const std::pair<std::string, std::string> faults[] = {
      {"NCHH", "column 4: axis H is repeated"},
      {"NCHWc", "column 5: axis C is repeated"},
      {"NC HW", "column 3: expected an axis letter"},
      {"NC\nHW", "'NC HW', column 3"},
      {"nChw16c", "column 1: axes are upper-case"},
      {"NCHW4C", "column 5: a block's size needs a lower-case letter"},
      {"NCHW0c", "column 5: a block holds 1 to 65536"},
      {"NCHW4294967300c", "column 5: a block holds 1 to 65536"},
      {"C256c256c2c", "column 10: the blocks of C hold over 65536"},
      {"NHW4c", "a block of C, but no axis C"},
      {many_blocks, "at most 64 axes"},
      {std::string(257, 'N'), "at most 256 characters"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { Canonical(fault.first); }, Refuses<errors::InvalidArgument>(fault.second));
  }
}

TEST(LayoutString, ReadsOrRefusesDamagedTextInOneLine) {
  Mutations texts({"NCHW", "ndhwc", "NCHW16c", "OIHW4i16o4i", "NCHW_VECT_C", "NCHWc4", "C65536c"});
  int read = 0;
  for (int i = 0; i < 5000; ++i) {
    const std::string text = texts.Next();
    try {
      const LayoutString layout(text);
      ASSERT_TRUE(LayoutString(Format("%s", layout)).axes() == layout.axes()) << text;
      ++read;
    } catch (const errors::InvalidArgument& error) {
      ASSERT_THAT(error.what(), testing::Not(testing::HasSubstr("\n")));
    }
  }
  EXPECT_GT(read, 1000);
}

}  // namespace
}  // namespace phi::test
