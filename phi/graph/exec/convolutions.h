#pragma once

#include <map>
#include <memory>

#include "phi/core/fork_safe_mutex.h"
#include "phi/graph/exec/program_builder.h"
#include "phi/kernels/conv/conv_weights.h"

namespace phi::inline v1::graph {

struct Convolution {
  View x;  // In the layout of the options.
  View w;  // Any view with the elements of [O, C / groups, ...] in C order.
  Dims w_dims;
  View bias = {};
  View residual = {};
  ConvOptions options = {};
};

// Emits a model's convolutions. Its plans share their packed weights through this object, for as
// long as one of them lives. Safe across threads.
class ConvolutionEmitter {
 public:
  // The dense result, in the layout of the options.
  View Emit(ProgramBuilder* program, const Convolution& convolution);

 private:
  // The weights and the bias, each as its storage and a view of that; then the options that
  // packing may depend on, since nodes can share weights and differ in those.
  using Key = std::tuple<const void*, View, const void*, View, int64_t, Dims, Dims>;

  std::shared_ptr<const ConvWeights> Share(ProgramBuilder* program, const Convolution& convolution);

  ForkSafeMutex mutex_;
  std::map<Key, std::weak_ptr<const ConvWeights>> weights_;
  size_t size_after_sweep_ = 0;
};

// As " + relu"; empty for none.
std::string Describe(const Activation& activation);

}  // namespace phi::inline v1::graph
