#pragma once

#include <cstdint>
#include <memory>

#include "phi/core/device_context.h"

namespace phi::inline v1 {

// What planners need to know of a device.
struct GPUInfo {
  int wavefront;
  int multiprocessors;
  int64_t max_blocks;  // In one launch.

  friend bool operator==(const GPUInfo& a, const GPUInfo& b) = default;
};

// How a move gets its plan.
enum class PlanPolicy : uint8_t {
  kHeuristic,  // By a model of the memory traffic.
  kMeasured,   // The first call for a shape times the candidates, and waits for the stream.
  kCopy,       // Always the vector copy.
  kTile,       // Always through shared memory: the best tiled or packed plan.
};

// One stream of one device. Kernels queue their work on it and return. This header needs neither
// HIP's headers nor CUDA's.
class PHI_API GPUContext : public DeviceContext {
 public:
  // `stream` is a hipStream_t or cudaStream_t of that device; null is its default stream. The
  // library's own allocator frees in stream order, so the stream must outlive the tensors that it
  // allocates. Throws Unavailable where there is no such device, or no driver.
  explicit GPUContext(int device = 0, void* stream = nullptr, Allocator* allocator = nullptr);

  void* stream() const { return stream_; }
  const GPUInfo& info() const { return info_; }

  // Starts as the environment's PHI_GPU_PLAN: heuristic (if unset), measured, copy or tile.
  PlanPolicy plan_policy() const { return plan_policy_; }
  void SetPlanPolicy(PlanPolicy policy) { plan_policy_ = policy; }

  // Queues a copy between any two of the host's and the device's memory. Both must stay as they
  // are until it is done.
  void CopyAsync(void* dst, const void* src, int64_t bytes) const;

  // Dense copies of a dense tensor, on the device and on the host. Both wait for the stream.
  DenseTensor ToDevice(const DenseTensor& host) const;
  DenseTensor ToHost(const DenseTensor& tensor) const;

  // Waits for this stream alone.
  void Wait() const override;

 private:
  void* stream_;
  GPUInfo info_;
  PlanPolicy plan_policy_;
  std::shared_ptr<Allocator> own_allocator_;
};

}  // namespace phi::inline v1
