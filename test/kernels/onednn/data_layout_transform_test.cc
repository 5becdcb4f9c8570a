#include "phi/kernels/onednn/data_layout_transform.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <thread>

#include "phi/api/transpose.h"
#include "phi/backends/onednn/onednn_layout.h"
#include "test/support/tensors.h"

namespace phi::test {
namespace {

using testing::ElementsAre;

const OneDNNContext kContext;

DenseTensor Tagged(DataType dtype, const DDim& dims, DataLayout layout) {
  DenseTensor x = RandomTensor(dtype, dims);
  x.set_layout(layout);
  return x;
}

DenseTensor ThroughOneDnn(const DenseTensor& x, const std::vector<int>& perm, int block = 0) {
  const DenseTensor transposed = Transpose(funcs::ToOneDNNLayout(kContext, x, block), perm);
  EXPECT_EQ(transposed.layout(), DataLayout::ONEDNN);
  DenseTensor out;
  funcs::FromOneDNNLayout(kContext, transposed, DataLayout::ALL_LAYOUT, &out);
  EXPECT_EQ(out.layout(), x.layout());
  EXPECT_EQ(out.dims(), funcs::UserDims(transposed));
  return out;
}

TEST(FakeTransposeStrides, MakeACopyATranspose) {
  EXPECT_THAT(funcs::FakeTransposeStrides({2, 3, 4}, {0, 1, 2}), ElementsAre(12, 4, 1));
  EXPECT_THAT(funcs::FakeTransposeStrides({2, 3, 4}, {-1, 0, 1}), ElementsAre(3, 1, 6));
}

TEST(OneDnnLayout, ListsDimsInNchwOrderAndSharesDenseStorage) {
  const DenseTensor x = Tagged(DataType::FLOAT32, {1, 2, 3, 4}, DataLayout::NHWC);
  const DenseTensor described = funcs::ToOneDNNLayout(kContext, x);
  EXPECT_EQ(described.dims(), DDim({1, 4, 2, 3}));
  EXPECT_EQ(described.data(), x.data());
  EXPECT_EQ(funcs::UserLayout(described), DataLayout::NHWC);

  DenseTensor nchw;
  funcs::FromOneDNNLayout(kContext, described, DataLayout::NCHW, &nchw);
  EXPECT_TRUE(SameBits(nchw, ReferenceTranspose(x, {0, 3, 1, 2})));
  EXPECT_TRUE(SameBits(Contiguous(described), x));
}

TEST(OneDnnLayout, MapsTheAxesOfAChannelsLastTensor) {
  DenseTensor x = Tagged(DataType::FLOAT32, {1, 2, 3, 4}, DataLayout::NHWC);
  std::iota(x.data<float>(), x.data<float>() + 24, 0.0F);
  const DenseTensor out = ThroughOneDnn(x, {0, 2, 3, 1});
  EXPECT_EQ(out.dims(), DDim({1, 3, 4, 2}));
  EXPECT_THAT(std::vector(out.data<float>(), out.data<float>() + 4), ElementsAre(0, 12, 1, 13));
}

TEST(OneDnnLayout, TransposesEveryPermutationOfPlainAndBlockedTensors) {
  for (const DataLayout layout : {DataLayout::NCHW, DataLayout::NHWC}) {
    for (const auto& [dtype, block] : {std::pair{DataType::FLOAT32, 0},
                                       {DataType::FLOAT32, 16},
                                       {DataType::BFLOAT16, 8},
                                       {DataType::INT8, 4}}) {
      const DenseTensor x = Tagged(dtype, {2, 17, 3, 19}, layout);
      std::vector<int> perm{0, 1, 2, 3};
      do {
        EXPECT_TRUE(SameBits(ThroughOneDnn(x, perm, block), ReferenceTranspose(x, perm)))
            << dtype << ' ' << layout << ' ' << block;
      } while (std::ranges::next_permutation(perm).found);
    }
  }
}

TEST(OneDnnLayout, TakesEveryRankAndEmptyTensors) {
  const std::tuple<DDim, std::vector<int>, DataLayout> cases[] = {
      {{}, {}, DataLayout::NHWC},
      {{7}, {-1}, DataLayout::NHWC},
      {{3, 5}, {1, 0}, DataLayout::NHWC},
      {{0, 2048}, {1, 0}, DataLayout::NCHW},
      {{2, 0, 3, 4}, {3, 1, 0, 2}, DataLayout::NHWC},
      {{2, 3, 4}, {-1, 0, 1}, DataLayout::NHWC},
      {{2, 3, 4, 5, 6}, {0, 4, 2, 1, 3}, DataLayout::NDHWC}};
  for (const auto& [dims, perm, layout] : cases) {
    const DenseTensor x = Tagged(DataType::UINT8, dims, layout);
    EXPECT_TRUE(SameBits(ThroughOneDnn(x, perm), ReferenceTranspose(x, perm))) << dims;
  }
}

TEST(OneDnnLayout, BlocksChannelsAndPadsThemWithZeros) {
  const float values[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  const DenseTensor blocked =
      funcs::ToOneDNNLayout(kContext, DenseTensor::Borrow(values, DataType::FLOAT32, {1, 5, 2}), 4);
  EXPECT_THAT(std::vector(blocked.data<float>(), blocked.data<float>() + 16),
              ElementsAre(1, 3, 5, 7, 2, 4, 6, 8, 9, 0, 0, 0, 10, 0, 0, 0));
}

TEST(OneDnnLayout, ReadsADescriptorWithNestedBlocksAsOneDnnWritesIt) {
  using Memory = dnnl::memory;
  DenseTensor x = RandomTensor(DataType::UINT8, {19, 23, 2, 3});
  const Memory::desc nested(vectorize(x.dims()), Memory::data_type::u8,
                            Memory::format_tag::OIhw4i16o4i);
  DenseTensor described(x.dtype(), x.dims());
  OneDNNLayout::Attach(&described, nested, DataLayout::NCHW);
  const dnnl::engine& engine = OneDNNContext::GetEngine();
  Memory from({vectorize(x.dims()), Memory::data_type::u8, Memory::format_tag::abcd}, engine,
              x.data());
  Memory to(nested, engine, kContext.Alloc(&described, x.dtype()));
  dnnl::reorder(from, to).execute(dnnl::stream(engine), from, to);
  EXPECT_TRUE(SameBits(Contiguous(described), x));
}

TEST(OneDnnLayout, WritesIntoThePlainStorageOfTheInputItself) {
  DenseTensor x = Tagged(DataType::FLOAT32, {2, 9, 9, 9}, DataLayout::NHWC);
  const DenseTensor expected = ReferenceTranspose(x, {0, 3, 2, 1});
  Transpose(kContext, funcs::ToOneDNNLayout(kContext, x), {0, 3, 2, 1}, &x);
  EXPECT_TRUE(SameBits(x, expected));
}

TEST(OneDnnLayout, KeepsNoLayoutBetweenCallsOrThreads) {
  const auto alternate = [](int round) {
    for (int calls = 0; calls < 40; ++calls, ++round) {
      const DenseTensor x = Tagged(DataType::FLOAT32, {2, 5, 5, 5},
                                   round % 2 == 0 ? DataLayout::NHWC : DataLayout::NCHW);
      EXPECT_TRUE(SameBits(ThroughOneDnn(x, {0, 2, 3, 1}), ReferenceTranspose(x, {0, 2, 3, 1})));
    }
  };
  const std::jthread first(alternate, 0);
  const std::jthread second(alternate, 1);
}

TEST(OneDnnLayout, RefusesWhatItCannotDescribe) {
  const DenseTensor x = RandomTensor(DataType::FLOAT32, {2, 3, 4});
  DenseTensor out;
  EXPECT_THAT([&] { funcs::ToOneDNNLayout(kContext, x, 5); },
              Refuses<errors::InvalidArgument>("channel_block is 5"));
  EXPECT_THAT([&] { funcs::ToOneDNNLayout(kContext, RandomTensor(DataType::INT64, {2})); },
              Refuses<errors::Unimplemented>("no dtype int64"));
  EXPECT_THAT([&] { funcs::FromOneDNNLayout(kContext, x, DataLayout::NCHW, &out); },
              Refuses<errors::InvalidArgument>("not in oneDNN's layout"));
  EXPECT_THAT([&] { Transpose(CPUContext(), funcs::ToOneDNNLayout(kContext, x), {0, 1, 2}, &out); },
              Refuses<errors::InvalidArgument>("cannot read"));
}

}  // namespace
}  // namespace phi::test
