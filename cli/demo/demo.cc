#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "bench/peers/transpose_race.h"
#include "cli/command.h"

namespace phi::inline v1::cli {
namespace {

using bench::Job;
using bench::TransposeCase;
using enum DataType;

const TransposeCase kCases[] = {
    {"image batch, NHWC to NCHW", UINT8, {64, 224, 224, 3}, {0, 3, 1, 2}},
    {"feature maps, NCHW to NHWC", FLOAT16, {16, 256, 56, 56}, {0, 2, 3, 1}},
    {"attention head split", FLOAT16, {8, 384, 16, 64}, {0, 2, 1, 3}},
    {"ViT patch tokens", FLOAT16, {1, 1280, 1369}, {0, 2, 1}},
    {"weight matrix", BFLOAT16, {4096, 11008}, {1, 0}},
    {"3x3 filters, OIHW to OHWI", FLOAT32, {512, 512, 3, 3}, {0, 2, 3, 1}},
    {"YOLO detection head", FLOAT32, {1, 3, 85, 64, 64}, {0, 1, 3, 4, 2}},
    {"pixel shuffle", FLOAT16, {1, 16, 2, 2, 270, 480}, {0, 1, 4, 2, 5, 3}},
    {"CT volume, Fortran to C", INT16, {150, 512, 512}, {2, 1, 0}},
    {"point cloud to planes", FLOAT32, {120000, 4}, {1, 0}},
};

double SecondsPerCall(const Job& job, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) job();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

// The warm-up also outlasts the spinning of the last contestant's threads.
double MedianSeconds(const Job& job) {
  constexpr double kWarmUp = 0.02;
  constexpr double kSample = 0.005;
  double once = 0;
  double spent = 0;
  while (spent < kWarmUp) spent += once = SecondsPerCall(job, 1);
  double samples[7];
  for (double& sample : samples) sample = SecondsPerCall(job, 1 + static_cast<int>(kSample / once));
  std::ranges::sort(samples);
  return samples[std::size(samples) / 2];
}

// GB/s, or 0 where the contestant cannot run the case.
double PrintSpeed(const bench::Contestant& contestant, const bench::TransposeRace& race) {
  const Job job = race.Enter(contestant, GetNumThreads());
  if (!job) {
    std::printf("%9s", "-");
    return 0;
  }
  const double speed = static_cast<double>(race.bytes()) / MedianSeconds(job) / 1e9;
  std::printf("%9.1f", speed);
  return speed;
}

void Run(const Arguments&) {
  std::printf(
      "Transposing on %d thread(s). Speeds are GB/s of tensor bytes; each result is checked"
      "\nagainst an element-by-element reference.\n\n",
      GetNumThreads());
  std::printf("%-27s%-9s%6s%9s%9s%9s%9s%10s\n", "tensor", "dtype", "MiB", "phi", "Eigen", "oneDNN",
              "memcpy", "speed-up");
  double log_speed_ups = 0;
  for (const TransposeCase& test : kCases) {
    const bench::TransposeRace race(test);
    std::printf("%-27s%-9s%6.1f", test.name.c_str(), Format("%s", test.dtype).c_str(),
                static_cast<double>(race.bytes()) / (1 << 20));
    const double ours = PrintSpeed(bench::kPhi, race);
    const double eigen = PrintSpeed(bench::kEigen, race);
    const double speed_up = ours / std::max(eigen, PrintSpeed(bench::kOneDNN, race));
    PrintSpeed(bench::kCopy, race);
    std::printf("%9.1fx  exact\n", speed_up);
    std::fflush(stdout);
    log_speed_ups += std::log(speed_up);
  }
  std::printf(
      "\nAll %zu results are exact. Geometric mean: %.1fx the faster of Eigen and oneDNN.\n",
      std::size(kCases), std::exp(log_speed_ups / std::size(kCases)));
}

const Command kCommand("demo", "Time built-in transposes beside Eigen, oneDNN and a copy", {}, Run);

}  // namespace
}  // namespace phi::inline v1::cli
