#include "phi/io/npy.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

namespace phi {
namespace {

constexpr std::string_view kRecord =
    "{'descr': [('a', '>i2', (2, 3)), ('', '|V4'), (('t', 'b\\''), [('c', '<U2')])], "
    "'fortran_order': True, 'shape': (5, 7), }";

class Npy : public testing::Test {
 protected:
  ~Npy() override { std::filesystem::remove(path_); }
  const std::string path_ = Format("%sphi_npy_%d.npy", testing::TempDir(), getpid());
};

TEST_F(Npy, RecordsSurviveAWriteAndARead) {
  const NpyHeader header = ParseNpyHeader(kRecord);
  EXPECT_EQ(header.type.item_size, 24);
  EXPECT_EQ(header.Describe(nullptr).strides, DDim({24, 120}));
  const NpyArray array(header);
  std::fill_n(static_cast<char*>(array.data.get()), header.data_bytes(), 'x');
  WriteNpy(path_, array);

  const NpyHeader read = ReadNpy(path_).header;
  EXPECT_EQ(read.type.descr, header.type.descr);
  EXPECT_EQ(read.dims, header.dims);
  EXPECT_TRUE(read.fortran_order);
  EXPECT_EQ(read.data_offset % 64, 0);
  EXPECT_THROW(ReadNpyTensor(path_), errors::InvalidType);
}

TEST_F(Npy, TensorsAreReadInNativeOrder) {
  const NpyArray array(ParseNpyHeader("{'descr':'>u2','fortran_order':True,'shape':(2,2)}"));
  std::copy_n("\0\1\0\2\0\3\1\0", 8, static_cast<char*>(array.data.get()));
  WriteNpy(path_, array);
  WriteNpy(path_, ReadNpyTensor(path_));
  const DenseTensor tensor = ReadNpyTensor(path_);
  const uint16_t* values = tensor.data<uint16_t>();
  EXPECT_EQ(std::vector(values, values + 4), std::vector<uint16_t>({1, 3, 2, 256}));
}

TEST_F(Npy, AnUncommittedFileLeavesNothing) {
  OutputFile(path_).WriteAt(0, "half", 4);
  EXPECT_FALSE(std::filesystem::exists(path_));
}

// Under the sanitizers, this shows that no damage makes the parser leave its text.
TEST(NpyHeader, DamagedHeadersAreParsedOrRefused) {
  int refused = 0;
  for (size_t at = 0; at < kRecord.size(); ++at) {
    const std::vector<char> cut(kRecord.begin(), kRecord.begin() + at);
    EXPECT_THROW(ParseNpyHeader({cut.data(), cut.size()}), errors::InvalidArgument);
    for (const char damage : std::string_view("'\\([]),:9-uMT \xff")) {
      std::vector<char> text(kRecord.begin(), kRecord.end());
      text[at] = damage;
      try {
        EXPECT_GE(ParseNpyHeader({text.data(), text.size()}).data_bytes(), 0);
      } catch (const errors::InvalidArgument&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace phi
