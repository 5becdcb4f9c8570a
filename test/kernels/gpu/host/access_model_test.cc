#include "test/kernels/gpu/executor/access_model.h"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "phi/api/transpose.h"
#include "phi/kernels/gpu/move/run_move.h"
#include "test/kernels/gpu/executor/executor.h"
#include "test/kernels/gpu/gpu_under_test.h"

namespace phi::test {
namespace {

using executor::AccessModel;
using GpuAccessModel = GpuTest;

struct RealCase {
  std::string name;
  DataType dtype;
  DDim dims;
  std::vector<int> perm;
};

std::vector<RealCase> RealCases() {
  const auto numbers = [](std::string list) {
    std::ranges::replace(list, ',', ' ');
    std::istringstream text(list);
    return std::vector<int>(std::istream_iterator<int>(text), {});
  };
  std::vector<RealCase> cases;
  std::ifstream file(PHI_REAL_SHAPES);
  for (std::string line, name, dtype, dims, perm; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream(line) >> name >> dtype >> dims >> perm;
    cases.push_back({name, StringToDataType(dtype).value(), numbers(dims), numbers(perm)});
  }
  return cases;
}

struct Modelled {
  AccessModel model;
  std::string plan;
};

// The tensors' memory is never filled, so only the sampled blocks' pages are ever touched.
Modelled ModelTranspose(const DenseTensor& x, const std::vector<int>& perm) {
  const GPUContext dev_ctx;
  const Permutation axes = CheckPermutation(perm, x.dims().size());
  DenseTensor out(x.dtype(), Permute(x.dims(), axes));
  dev_ctx.Alloc(&out, x.dtype());
  const gpu::MovePlan plan =
      gpu::PlanMove(dev_ctx, TransposeMove(x, axes, out), x.data(), out.data());
  const AccessModel model = executor::ModelAccesses([&] {
    Transpose(dev_ctx, x, perm, &out);
    dev_ctx.Wait();
  });
  return {model, Format("%s", plan)};
}

DenseTensor Unfilled(DataType dtype, const DDim& dims) {
  DenseTensor x(dtype, dims);
  GPUContext().Alloc(&x, dtype);
  return x;
}

TEST_F(GpuAccessModel, CountsKnownPatterns) {
  alignas(128) static const std::byte memory[256 * 64] = {};
  const AccessModel model = executor::ModelAccesses([] {
    const auto body = [](const executor::TestThread& thread) {
      thread.load_chunk(memory + 64 * thread.index);
      thread.store_shared(4 * thread.index, 0);
      thread.load_shared(16 * thread.index);
    };
    EXPECT_EQ(executor::RunTestKernel(body, 1, 4096), hipSuccess);
  });
  EXPECT_EQ(model.useful_loads, 0.25);
  EXPECT_EQ(model.worst_conflict, 4);
  EXPECT_EQ(model.mean_conflict, 2.5);
}

TEST_F(GpuAccessModel, KeepsWideAccessesOnOddExtentsAndViews) {
  for (const DataType dtype : {DataType::UINT8, DataType::FLOAT16}) {
    const DenseTensor storage = Unfilled(dtype, {1 << 25});
    const std::pair<DenseTensor, std::vector<int>> cases[] = {
        {storage.View({4, 1001, 2003}, {1001 * 2003, 2003, 1}, 1), {0, 2, 1}},  // Misaligned.
        {storage.View({2000, 2000, 3}, {6000, 3, -1}, 2), {2, 0, 1}},           // BGR as RGB.
        {storage.View({2000, 2000, 3}, {8000, 4, 1}), {2, 0, 1}},               // RGBA as RGB.
        {storage.View({2000, 2000}, {8000, 2}), {1, 0}},                        // Every other.
        {storage.View({2000, 2001}, {4096, 1}, 3), {0, 1}}};                    // A crop.
    for (const auto& [x, perm] : cases) {
      const auto [model, plan] = ModelTranspose(x, perm);
      EXPECT_GT(model.load_bytes, 15) << plan;
      EXPECT_GT(model.store_bytes, 5) << plan;  // Each run's two ends go unit by unit.
      EXPECT_GT(std::min(model.useful_loads, model.useful_stores), 0.4) << plan;
    }
  }
}

TEST_F(GpuAccessModel, PlansASmallMoveWhenItComesAgain) {
  const GPUContext dev_ctx;
  const DenseTensor x = Unfilled(DataType::UINT8, {304, 528});
  const auto bytes_per_load = [&] {
    DenseTensor out;
    return executor::ModelAccesses([&] {
             Transpose(dev_ctx, x, {1, 0}, &out);
             dev_ctx.Wait();
           })
        .load_bytes;
  };
  std::jthread([&] {  // Which has met no move yet.
    EXPECT_EQ(bytes_per_load(), 1);
    EXPECT_EQ(bytes_per_load(), 16);
  })
      .join();
}

// Prints the table that ./dev gpu-check shows.
TEST_F(GpuAccessModel, MeetsItsTargetsOnTheRealShapes) {
  for (const int wavefront : {32, 64}) {
    executor::settings().wavefront = wavefront;
    std::printf("wavefronts of %-14d useful bytes: loads stores  conflicts: mean worst  over 2\n",
                wavefront);
    int cases = 0;
    int good = 0;
    int never_over_two = 0;
    for (const auto& shape : RealCases()) {
      const DenseTensor x = Unfilled(shape.dtype, shape.dims);
      if (x.nbytes() <= 1 << 20) continue;
      const auto [model, plan] = ModelTranspose(x, shape.perm);
      const double useful = std::min(model.useful_loads, model.useful_stores);
      const bool is_good = useful >= 0.75 && model.mean_conflict <= 2;
      std::printf("%c %-40s %4.0f%% %5.0f%% %16.2f %5d %6.1f%%  %s\n", is_good ? ' ' : '!',
                  shape.name.c_str(), 100 * model.useful_loads, 100 * model.useful_stores,
                  model.mean_conflict, model.worst_conflict, 100 * model.over_two_ways,
                  plan.c_str());
      EXPECT_GE(useful, 0.4) << shape.name;
      EXPECT_LE(model.worst_conflict, 3) << shape.name;
      ++cases;
      good += is_good;
      never_over_two += is_good && model.worst_conflict <= 2;
    }
    std::printf(
        "Of %d cases over 1 MiB, %d have 75%% useful bytes and two ways or fewer in the mean; %d "
        "of those in every request.\n\n",
        cases, good, never_over_two);
    EXPECT_GT(cases, 30);
    EXPECT_GE(10 * good, 9 * cases);
  }
}

}  // namespace
}  // namespace phi::test
