#pragma once

#include <cstdint>
#include <functional>

#include "phi/backends/gpu/launch.h"
#include "phi/core/export.h"

namespace phi::test::executor {

// What one block did: called with each thread's accesses, in that thread's order.
class PHI_API BlockObserver {
 public:
  virtual ~BlockObserver() = default;
  virtual void OnAccess(uint32_t thread, const Access& access) = 0;
  virtual void OnBlockEnd() = 0;
};

// The device that the executor plays.
struct Settings {
  int devices = 2;
  int wavefront = 32;
  int multiprocessors = 132;
  int max_grid = INT32_MAX;
  int64_t max_allocation = int64_t{16} << 30;
  // Between barriers threads run one after the other. A kernel that lacks a barrier goes wrong in
  // one of the two orders.
  bool reversed = false;
  // With an observer, only `sampled_blocks` blocks of each launch run, spread over its grid.
  BlockObserver* observer = nullptr;
  uint32_t sampled_blocks = 0;
};

struct Counters {
  int64_t launches = 0;
  int64_t waits = 0;
  int64_t live_allocations = 0;
};

PHI_API Settings& settings();
PHI_API const Counters& counters();

// Runs a function as a kernel, and waits. For testing the executor itself.
struct TestThread {
  uint32_t index;
  void (*barrier)();
  uint32_t (*load_shared)(uint32_t offset);
  void (*store_shared)(uint32_t offset, uint32_t value);
  uint4 (*load_chunk)(const std::byte* address);
};
PHI_API hipError_t RunTestKernel(const std::function<void(const TestThread&)>& body,
                                 uint32_t blocks, uint32_t shared_bytes);

}  // namespace phi::test::executor
