#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>
#include <thread>
#include <vector>

#include "phi/capi/phi_kernels.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Holds 0, 1, 2, ...
template <typename T = float>
struct Tensor {
  Tensor(std::initializer_list<int64_t> dims)
      : shape(dims), values(std::reduce(dims.begin(), dims.end(), 1L, std::multiplies())) {
    std::ranges::iota(values, 0);
    dl.data = values.data();
    dl.ndim = static_cast<int32_t>(shape.size());
    dl.dtype = {std::is_integral_v<T> ? kDLUInt : kDLFloat, 8 * sizeof(T), 1};
    dl.shape = shape.data();
  }

  std::vector<int64_t> shape;
  std::vector<T> values;
  DLTensor dl{nullptr, {kDLCPU, 0}, 0, {}, nullptr, nullptr, 0};
};

TEST(CApi, TransposesStridesAndOffsets) {
  Tensor x{2, 3};
  const Tensor out{3, 2};
  ASSERT_EQ(phi_transpose(nullptr, &x.dl, nullptr, &out.dl), PHI_OK);
  EXPECT_THAT(out.values, ElementsAre(0, 3, 1, 4, 2, 5));

  int64_t strides[] = {3, -1};
  const int32_t perm[] = {-1, 0};
  x.dl.strides = strides;
  x.dl.byte_offset = 2 * sizeof(float);
  ASSERT_EQ(phi_transpose(nullptr, &x.dl, perm, &out.dl), PHI_OK);
  EXPECT_THAT(out.values, ElementsAre(2, 5, 1, 4, 0, 3));
}

TEST(CApi, FailuresGiveAStatusAndThisThreadsMessage) {
  Tensor x{2, 2};
  const Tensor out{2, 2};
  const Tensor<uint32_t> integers{2, 2};
  const int32_t repeated[] = {1, 1};
  EXPECT_EQ(phi_transpose(nullptr, &x.dl, repeated, &out.dl), PHI_INVALID_ARGUMENT);
  std::thread([] { EXPECT_STREQ(phi_last_error(), ""); }).join();
  EXPECT_THAT(phi_last_error(), HasSubstr("axis 1 is repeated"));
  EXPECT_EQ(phi_transpose(nullptr, &x.dl, nullptr, &integers.dl), PHI_INVALID_TYPE);
  EXPECT_EQ(phi_transpose(nullptr, nullptr, nullptr, &out.dl), PHI_INVALID_ARGUMENT);
  EXPECT_STREQ(phi_last_error(), "x is null");
  EXPECT_EQ(phi_transform(nullptr, &x.dl, nullptr, &out.dl), PHI_INVALID_ARGUMENT);
  EXPECT_EQ(phi_load_plugin("no such plug-in"), PHI_UNAVAILABLE);
  x.dl.data = nullptr;
  EXPECT_EQ(phi_transpose(nullptr, &x.dl, nullptr, &out.dl), PHI_INVALID_ARGUMENT);
  x.dl.ndim = 65;
  EXPECT_EQ(phi_transpose(nullptr, &x.dl, nullptr, &out.dl), PHI_INVALID_ARGUMENT);
  EXPECT_THAT(out.values, ElementsAre(0, 1, 2, 3));

  phi_context_options options{};
  options.backend = "tpu";
  phi_context* context = nullptr;
  EXPECT_EQ(phi_context_create(&options, &context), PHI_INVALID_ARGUMENT);
  EXPECT_EQ(context, nullptr);
}

TEST(CApi, AContextUsesItsHostsThreadsAndMemory) {
  struct Host {
    int loops = 0;
    int live = 0;
    bool exhausted = false;
  } host;
  phi_context_options options{};
  options.host = &host;
  options.num_threads = 3;
  options.parallel_for = [](void* own, int32_t jobs, void (*job)(void*, int32_t), void* data) {
    ++static_cast<Host*>(own)->loops;
    while (jobs-- > 0) job(data, jobs);
  };
  options.allocate = [](void* own, size_t bytes) -> void* {
    if (static_cast<Host*>(own)->exhausted) return nullptr;
    ++static_cast<Host*>(own)->live;
    return std::malloc(bytes);
  };
  options.deallocate = [](void* own, void* memory) {
    --static_cast<Host*>(own)->live;
    std::free(memory);
  };
  phi_context* context = nullptr;
  ASSERT_EQ(phi_context_create(&options, &context), PHI_OK);

  const Tensor x{1000, 1000};
  EXPECT_EQ(phi_transpose(context, &x.dl, nullptr, &x.dl), PHI_OK);
  EXPECT_EQ(phi_context_wait(context), PHI_OK);
  EXPECT_EQ(x.values[7 * 1000 + 998], 998 * 1000 + 7);
  EXPECT_GT(host.loops, 0);
  host.exhausted = true;
  EXPECT_EQ(phi_transpose(context, &x.dl, nullptr, &x.dl), PHI_OUT_OF_MEMORY);
  phi_context_destroy(context);
  EXPECT_EQ(host.live, 0);
}

TEST(CApi, TransformsAndInfersTheShape) {
  const Tensor<uint8_t> x{1, 2, 4};
  const double alpha[] = {1, 10, 100};
  const int32_t order[] = {2, 1, 0};
  const phi_extent channels{'C', 3};
  phi_transform_options options{};
  options.src = "CW4c";
  options.dst = "CW";
  options.alpha = alpha;
  options.channel_order = order;
  options.num_alpha = options.num_channel_order = 3;
  options.extents = &channels;
  options.num_extents = 1;

  DLTensor without_data = x.dl;
  without_data.data = nullptr;
  phi_shape shape{};
  ASSERT_EQ(phi_transform_shape(&without_data, &options, &shape), PHI_OK) << phi_last_error();
  EXPECT_THAT(std::vector(shape.shape, shape.shape + shape.ndim), ElementsAre(3, 2));
  const Tensor out{3, 2};
  ASSERT_EQ(phi_transform(nullptr, &x.dl, &options, &out.dl), PHI_OK) << phi_last_error();
  EXPECT_THAT(out.values, ElementsAre(2, 6, 10, 50, 0, 400));
}

TEST(CApi, ConvolvesAndInfersTheShape) {
  const Tensor x{1, 1, 5};
  const Tensor w{1, 1, 3};
  Tensor bias{1};
  bias.values[0] = 100;
  phi_conv_options options{};
  options.strides[0] = 2;
  options.paddings[0][1] = 2;
  phi_shape shape{};
  ASSERT_EQ(phi_conv_shape(&x.dl, &w.dl, &options, &shape), PHI_OK) << phi_last_error();
  EXPECT_THAT(std::vector(shape.shape, shape.shape + shape.ndim), ElementsAre(1, 1, 3));

  const Tensor out{1, 1, 3};
  ASSERT_EQ(phi_conv(nullptr, &x.dl, &w.dl, &bias.dl, &options, &out.dl), PHI_OK);
  EXPECT_THAT(out.values, ElementsAre(105, 111, 100));
  options = {};
  options.flip_kernel = 1;
  ASSERT_EQ(phi_conv(nullptr, &x.dl, &w.dl, nullptr, &options, &out.dl), PHI_OK);
  EXPECT_THAT(out.values, ElementsAre(1, 4, 7));
  options.groups = 2;
  EXPECT_EQ(phi_conv(nullptr, &x.dl, &w.dl, nullptr, &options, &out.dl), PHI_INVALID_ARGUMENT);
}

}  // namespace
