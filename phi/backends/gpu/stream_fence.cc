#include "phi/backends/gpu/stream_fence.h"

namespace phi::inline v1::gpu {

StreamFence::~StreamFence() {
  try {
    if (!last_reads_.empty()) MakeOwnerWait();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the runtime is gone, and its work too.
  }
}

void StreamFence::Cover(const GPUContext& reader) const {
  // Streams come and go without notice, so the table starts afresh when it is full.
  constexpr size_t kMaxStreams = 64;
  const hipStream_t stream = StreamOf(reader);
  if (stream == owner_ || IsCapturing(reader)) return;
  const DeviceGuard guard(device_);
  const std::lock_guard lock(mutex_);
  if (!last_reads_.contains(stream)) {
    if (last_reads_.size() == kMaxStreams) MakeOwnerWait();
    last_reads_.emplace(stream, MakeEvent());
  }
  Check(hipEventRecord(last_reads_.at(stream).get(), stream), "record a GPU event");
}

void StreamFence::MakeOwnerWait() const {
  const DeviceGuard guard(device_);
  for (const auto& [stream, event] : last_reads_) {
    Check(hipStreamWaitEvent(owner_, event.get(), 0), "order two GPU streams");
  }
  last_reads_.clear();
}

}  // namespace phi::inline v1::gpu
