#pragma once

#include <functional>
#include <string>
#include <vector>

#include "phi/backends/cpu/cpu_context.h"

// Our transpose and its C++ peers on the same buffers, for the demo and the benchmarks.
namespace phi::inline v1::bench {

struct TransposeCase {
  std::string name;
  DataType dtype;
  std::vector<int64_t> shape;
  std::vector<int> perm;
};

// One call, planned ahead. It is empty where the contestant cannot run the case.
using Job = std::function<void()>;

struct Contestant {
  const char* name;
  Job (*plan)(const TransposeCase& test, const void* src, void* dst, int threads);
  bool transposes = true;
};

extern const Contestant kPhi;
extern const Contestant kEigen;   // Tensor::shuffle, on Eigen's own thread pool.
extern const Contestant kOneDNN;  // The raw reorder primitive.
extern const Contestant kCopy;    // memcpy, split over the threads.

// The same permutation at its lowest rank, which the peers need to do their best.
TransposeCase Merged(const TransposeCase& test);

class TransposeRace {
 public:
  explicit TransposeRace(TransposeCase test);

  const std::string& name() const { return test_.name; }
  int64_t bytes() const { return bytes_; }
  // Plans the job and runs it once. Throws unless the result is exact.
  Job Enter(const Contestant& contestant, int threads) const;

 private:
  TransposeCase test_;
  int64_t bytes_;
  std::shared_ptr<void> src_;
  std::shared_ptr<void> dst_;
  std::shared_ptr<void> expected_;
};

}  // namespace phi::inline v1::bench
