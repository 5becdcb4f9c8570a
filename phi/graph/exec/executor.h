#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "phi/core/fork_safe_mutex.h"
#include "phi/graph/exec/program.h"

namespace phi::inline v1::graph {

// A step with tensors for its views.
class BoundStep {
 public:
  BoundStep(const Contexts& contexts, const Step& step);
  BoundStep(const BoundStep&) = delete;

  // `addresses` holds the start of each buffer. Only those that have moved cost anything.
  void Run(std::span<void* const> addresses);

 private:
  const Contexts& contexts_;
  const Step& step_;
  std::vector<DenseTensor> tensors_;  // Inputs, then outputs.
  KernelContext arguments_;
};

// Objects that runs take, and give back for the next to use. Safe across threads.
template <typename T>
class Spares {
 public:
  // A new, empty one if there is none.
  std::unique_ptr<T> Take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<T>();
    std::unique_ptr<T> taken = std::move(idle_.back());
    idle_.pop_back();
    return taken;
  }

  void Return(std::unique_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(object));
  }

 private:
  ForkSafeMutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

// The memory of one run. It grows to the largest plan, so that cached plans hold none.
struct Arena {
  std::shared_ptr<void> memory;
  int64_t bytes = -1;
};

// Runs a program, on any number of threads at once.
class Executor {
 public:
  Executor(const Contexts& contexts, Program program)
      : contexts_(contexts), program_(std::move(program)) {}

  const Program& program() const { return program_; }

  // The inputs are dense. `seconds`, if given, receives the time of each step.
  std::vector<DenseTensor> Run(std::span<const DenseTensor> inputs, Arena* arena,
                               std::vector<double>* seconds) const;

 private:
  const Contexts& contexts_;
  Program program_;
  mutable Spares<std::deque<BoundStep>> bound_steps_;
};

}  // namespace phi::inline v1::graph
