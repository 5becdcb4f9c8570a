#include "bench/peers/transpose_race.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

#include "phi/api/dispatch.h"
#include "phi/api/transpose.h"
#include "phi/infermeta/transpose.h"

namespace phi::inline v1::bench {
namespace {

// No NaN or denormal in any type: they slow the peers that do arithmetic, and oneDNN alters them.
void FillWithPlainValues(std::byte* data, int64_t bytes) {
  constexpr int64_t kPeriod = 1'000'003;  // A prime, so that no stride lines up with it.
  std::minstd_rand random;
  for (int64_t i = 0; i < std::min(bytes, kPeriod); ++i) data[i] = std::byte(1 + random() % 59);
  for (int64_t at = kPeriod; at < bytes; at += kPeriod) {
    std::memcpy(data + at, data, std::min(kPeriod, bytes - at));
  }
}

// Shares nothing with the kernels. Returns the end of what it wrote.
std::byte* WalkElements(const TransposeCase& test, const DDim& strides, size_t position,
                        const std::byte* src, std::byte* dst) {
  const int64_t width = SizeOf(test.dtype);
  if (position == test.perm.size()) return std::copy_n(src, width, dst);
  const int axis = test.perm[position];
  for (int64_t index = 0; index < test.shape[axis]; ++index) {
    dst = WalkElements(test, strides, position + 1, src + index * strides[axis] * width, dst);
  }
  return dst;
}

// Everything that a caller pays for: the checks, the registry and the plan's look-up.
Job PlanOurs(const TransposeCase& test, const void* src, void* dst, int /*threads*/) {
  const DDim dims = Permute(test.shape, CheckPermutation(test.perm, std::ssize(test.shape)));
  return [x = DenseTensor::Borrow(src, test.dtype, test.shape), perm = test.perm,
          out = DenseTensor::Borrow(dst, test.dtype, dims),
          dev_ctx = CPUContext()]() mutable { Transpose(dev_ctx, x, perm, &out); };
}

Job PlanCopy(const TransposeCase& test, const void* src, void* dst, int threads) {
  return [=, bytes = product(test.shape) * SizeOf(test.dtype), dev_ctx = CPUContext()] {
    dev_ctx.ParallelFor(threads, [=](int64_t part, int) {
      const int64_t begin = bytes * part / threads;
      std::memcpy(static_cast<char*>(dst) + begin, static_cast<const char*>(src) + begin,
                  bytes * (part + 1) / threads - begin);
    });
  };
}

}  // namespace

constinit const Contestant kPhi = {"phi", PlanOurs};
constinit const Contestant kCopy = {"copy", PlanCopy, false};

TransposeCase Merged(const TransposeCase& test) {
  struct Run {
    int64_t stride;  // In the source.
    int64_t extent;
  };
  const DDim strides = DenseStrides(test.shape);
  std::vector<Run> runs;
  for (const int axis : test.perm) {
    const Run next{strides[axis], test.shape[axis]};
    if (next.extent == 1) continue;
    if (!runs.empty() && runs.back().stride == next.stride * next.extent) {
      runs.back() = {next.stride, runs.back().extent * next.extent};
    } else {
      runs.push_back(next);
    }
  }
  TransposeCase merged{test.name, test.dtype, std::vector<int64_t>(runs.size()), {}};
  for (const Run& run : runs) {
    const auto is_outside = [&](const Run& other) { return other.stride > run.stride; };
    merged.perm.push_back(static_cast<int>(std::ranges::count_if(runs, is_outside)));
    merged.shape[merged.perm.back()] = run.extent;
  }
  return merged;
}

TransposeRace::TransposeRace(TransposeCase test)
    : test_(std::move(test)), bytes_(product(test_.shape) * SizeOf(test_.dtype)) {
  for (auto* buffer : {&src_, &dst_, &expected_}) {
    *buffer = DefaultContext(Backend::CPU).AllocBytes(bytes_);
  }
  auto* const src = static_cast<std::byte*>(src_.get());
  FillWithPlainValues(src, bytes_);
  WalkElements(test_, DenseStrides(test_.shape), 0, src, static_cast<std::byte*>(expected_.get()));
}

Job TransposeRace::Enter(const Contestant& contestant, int threads) const {
  Job job = contestant.plan(test_, src_.get(), dst_.get(), threads);
  if (!job) return job;
  std::memset(dst_.get(), 0, bytes_);
  job();
  const void* wanted = contestant.transposes ? expected_.get() : src_.get();
  PADDLE_ENFORCE_EQ(std::memcmp(dst_.get(), wanted, bytes_), 0,
                    errors::External("%s gave a wrong result on %s", contestant.name, test_.name));
  return job;
}

}  // namespace phi::inline v1::bench
