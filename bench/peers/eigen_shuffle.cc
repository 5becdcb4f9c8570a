#define EIGEN_USE_THREADS
#include <complex>
#include <map>
#include <unsupported/Eigen/CXX11/Tensor>

#include "bench/peers/transpose_race.h"

namespace phi::inline v1::bench {
namespace {

// As in PaddlePaddle, whose transpose this is. Each rank is a template instance of its own.
constexpr int kMaxEigenRank = 6;

// Starting threads is no part of planning.
Eigen::ThreadPool* PoolOf(int threads) {
  static std::map<int, Eigen::ThreadPool> pools;
  return &pools.try_emplace(threads, threads).first->second;
}

template <typename T, int kRank = 2>
Job PlanShuffle(const TransposeCase& test, const void* src, void* dst, int threads) {
  if (test.perm.size() != kRank) {
    if constexpr (kRank < kMaxEigenRank) return PlanShuffle<T, kRank + 1>(test, src, dst, threads);
    return {};
  }
  Eigen::array<Eigen::Index, kRank> in_dims;
  Eigen::array<Eigen::Index, kRank> out_dims;
  Eigen::array<Eigen::Index, kRank> perm;
  for (int axis = 0; axis < kRank; ++axis) {
    in_dims[axis] = test.shape[axis];
    out_dims[axis] = test.shape[test.perm[axis]];
    perm[axis] = test.perm[axis];
  }
  return [=, pool = PoolOf(threads)] {
    using Tensor = Eigen::Tensor<T, kRank, Eigen::RowMajor>;
    const Eigen::TensorMap<const Tensor> x(static_cast<const T*>(src), in_dims);
    Eigen::TensorMap<Tensor> out(static_cast<T*>(dst), out_dims);
    out.device(Eigen::ThreadPoolDevice(pool, threads)) = x.shuffle(perm);
  };
}

Job Plan(const TransposeCase& test, const void* src, void* dst, int threads) {
  switch (SizeOf(test.dtype)) {
    case 1:
      return PlanShuffle<uint8_t>(Merged(test), src, dst, threads);
    case 2:
      return PlanShuffle<Eigen::half>(Merged(test), src, dst, threads);
    case 4:
      return PlanShuffle<float>(Merged(test), src, dst, threads);
    case 8:
      return PlanShuffle<double>(Merged(test), src, dst, threads);
    default:
      return PlanShuffle<std::complex<double>>(Merged(test), src, dst, threads);
  }
}

}  // namespace

constinit const Contestant kEigen = {"eigen", Plan};

}  // namespace phi::inline v1::bench
