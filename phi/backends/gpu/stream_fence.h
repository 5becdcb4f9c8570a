#pragma once

#include <map>
#include <mutex>

#include "phi/backends/gpu/gpu_call.h"

namespace phi::inline v1::gpu {

// Guards memory that one stream allocated and others read. That stream frees it in its own order,
// which knows nothing of theirs; so a fence, when it is destroyed, makes it wait for them. Declare
// one after the members that it guards. It never blocks the host, and is safe across threads.
class StreamFence {
 public:
  explicit StreamFence(const GPUContext& owner)
      : device_(owner.GetPlace().GetDeviceId()), owner_(StreamOf(owner)) {}
  ~StreamFence();

  // Covers the work that `reader` has queued so far. A captured graph is its owner's to cover.
  void Cover(const GPUContext& reader) const;

 private:
  void MakeOwnerWait() const;

  int device_;
  hipStream_t owner_;
  mutable std::mutex mutex_;
  mutable std::map<hipStream_t, Event> last_reads_;
};

}  // namespace phi::inline v1::gpu
