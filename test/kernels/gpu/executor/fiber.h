#pragma once

#include <cstddef>
#include <memory>

namespace phi::test::executor {

// A second stack for the calling thread. A switch costs a few nanoseconds, and no system call.
class Fiber {
 public:
  // `entry` starts at the first Resume, and must never return.
  explicit Fiber(void (*entry)());

  // Runs the fiber until it calls Yield.
  void Resume();
  static void Yield();

 private:
  static void Start();

  void (*entry_)();
  std::unique_ptr<std::byte[]> stack_;
  void* registers_[5] = {};
  bool started_ = false;
};

}  // namespace phi::test::executor
