#include "phi/io/transpose_file.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "phi/infermeta/transpose.h"
#include "phi/io/file_tiles.h"
#include "phi/io/memory_cap.h"
#include "phi/io/npy.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

namespace fs = std::filesystem;

class TransposeFileTest : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directory(folder_);
    WriteNpy(in_, x_);
  }
  void TearDown() override { fs::remove_all(folder_); }

  const fs::path folder_ = fs::temp_directory_path() / Format("phi-transpose-file-%d", getpid());
  const std::string in_ = folder_ / "in.npy";
  const std::string out_ = folder_ / "out.npy";
  const DenseTensor x_ = RandomTensor(DataType::FLOAT32, {37, 41, 43});
};

TEST_F(TransposeFileTest, ProgressRisesToOne) {
  std::vector<double> shares;
  TransposeFile(in_, out_,
                {.perm = {{1, 2, 0}}, .max_memory = 32 << 10, .progress = [&](double done) {
                   shares.push_back(done);
                 }});
  EXPECT_TRUE(SameBits(ReadNpyTensor(out_), ReferenceTranspose(x_, {1, 2, 0})));
  ASSERT_GT(shares.size(), 10);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
}

TEST_F(TransposeFileTest, CancellingAtAnyPointLeavesTheOldOutput) {
  for (const double stop : {0.0, 0.5, 1.0}) {
    const auto cancel = [stop](double done) {
      if (done >= stop) throw errors::External("cancelled");
    };
    EXPECT_THROW(TransposeFile(in_, in_, {.max_memory = 32 << 10, .progress = cancel}),
                 errors::External);
    EXPECT_TRUE(SameBits(ReadNpyTensor(in_), x_));
    EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
  }
}

TEST_F(TransposeFileTest, AnInputThatShrinksMeanwhileIsAnError) {
  const auto shrink = [&](double done) {
    if (done > 0.5) fs::resize_file(in_, 1000);
  };
  EXPECT_THAT([&] { TransposeFile(in_, out_, {.max_memory = 32 << 10, .progress = shrink}); },
              Refuses<errors::InvalidArgument>("truncated"));
  EXPECT_FALSE(fs::exists(out_));
}

TEST(FileTiles, RunsAreLongOnBothSidesOfATebibyte) {
  constexpr int64_t kBuffer = 100 << 20;
  for (const DDim& dims : {DDim{524309, 524341}, DDim{6491, 6521, 6529}, DDim{int64_t{1} << 36, 3},
                           DDim{3, int64_t{1} << 36}, DDim(std::vector(38, 2))}) {
    const Permutation perm = CheckPermutation(ReversedAxes(dims.size()), dims.size());
    const Items out = Items::Dense(nullptr, Permute(dims, perm), 4);
    Items in = out;
    in.strides = Permute(Items::Dense(nullptr, dims, 4).strides, perm);
    const FileTiles tiles(in, out, kBuffer);
    EXPECT_LE(tiles.In(0).bytes(), kBuffer) << dims;
    EXPECT_GE(tiles.In(0).run_bytes(), 4 << 10) << dims;
    EXPECT_GE(tiles.Out(0).run_bytes(), 16 << 10) << dims;
  }
}

TEST(MemoryCap, SizesAreReadAsByGnuTools) {
  EXPECT_EQ(ParseByteSize("4096"), 4096);
  EXPECT_EQ(ParseByteSize("512M"), 512 << 20);
  EXPECT_EQ(ParseByteSize("1.5 GiB"), 3 << 29);
  EXPECT_EQ(ParseByteSize("2kb"), 2000);
  EXPECT_EQ(ParseByteSize("1T"), int64_t{1} << 40);
}

}  // namespace
}  // namespace phi::test
