// The executor's devices, memory, streams, events and graphs.

#include <chrono>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "test/kernels/gpu/executor/executor.h"
#include "test/kernels/gpu/executor/grid.h"

using Work = std::vector<std::function<void()>>;

struct ExecutorGraph {
  Work work;
};

struct ExecutorStream {
  int device;
  Work queue = {};
  std::unique_ptr<ExecutorGraph> capture = nullptr;
};

struct ExecutorEvent {
  hipStream_t stream = nullptr;
  std::weak_ptr<void> pending;  // Held by the latest record for as long as that is queued.
  std::shared_ptr<std::chrono::steady_clock::time_point> time =
      std::make_shared<std::chrono::steady_clock::time_point>();
};

namespace phi::test::executor {
namespace {

constexpr uint32_t kMaxBlockThreads = 1024;
constexpr size_t kMaxSharedBytes = 48 * 1024;  // NVIDIA's without opting in; AMD's is 64 KiB.
constexpr size_t kAllocationAlignment = 256;
// Work that nobody waits for still runs in the end, and gives its memory back.
constexpr size_t kMaxQueued = 256;

struct State {
  Counters counters;
  int device = 0;
  hipError_t last_error = hipSuccess;
  std::string fault;
  bool has_new_fault = false;
  std::map<int, ExecutorStream> default_streams;
  // A graph owns what is allocated while it is recorded.
  std::map<void*, std::shared_ptr<void>> allocations;
};

State& state() {
  static auto* const instance = new State;
  return *instance;
}

hipError_t Fail(hipError_t status) { return state().last_error = status; }

ExecutorStream& Resolve(hipStream_t stream) {
  if (stream != nullptr) return *stream;
  return state().default_streams.try_emplace(state().device, state().device).first->second;
}

void Drain(ExecutorStream& stream) {
  for (std::function<void()>& task : std::exchange(stream.queue, {})) std::exchange(task, {})();
}

// A stream takes work only while its own device is current.
hipError_t Push(hipStream_t handle, std::function<void()> task) {
  ExecutorStream& stream = Resolve(handle);
  if (stream.device != state().device) return Fail(hipErrorInvalidDevice);
  if (stream.queue.size() >= kMaxQueued) Drain(stream);
  (stream.capture ? stream.capture->work : stream.queue).push_back(std::move(task));
  return hipSuccess;
}

}  // namespace

Settings& settings() {
  static Settings instance;
  return instance;
}

const Counters& counters() { return state().counters; }

hipError_t Enqueue(std::function<void()> thread_body, dim3 grid, dim3 block, size_t shared_bytes,
                   hipStream_t stream) {
  if (grid.x == 0 || grid.x > static_cast<uint32_t>(settings().max_grid) || block.x == 0 ||
      block.x > kMaxBlockThreads || uint64_t{grid.x} * block.x > UINT32_MAX ||
      shared_bytes > kMaxSharedBytes) {
    return Fail(hipErrorInvalidConfiguration);
  }
  ++state().counters.launches;
  return Push(stream, [=, body = std::move(thread_body)] {
    std::string fault = RunGrid(body, grid.x, block.x, shared_bytes);
    if (!fault.empty() && !std::exchange(state().has_new_fault, true)) state().fault = fault;
  });
}

}  // namespace phi::test::executor

using namespace phi::test::executor;

const char* hipGetErrorString(hipError_t status) {
  constexpr const char* kTexts[] = {
      "no error",       "invalid argument",
      "invalid launch", "invalid device",
      nullptr,          "no device is detected",
      "out of memory",  "not permitted while the stream is capturing"};
  return status == hipErrorLaunchFailure ? state().fault.c_str() : kTexts[status];
}

hipError_t hipGetLastError() { return std::exchange(state().last_error, hipSuccess); }

hipError_t hipGetDeviceCount(int* count) {
  if (settings().devices == 0) return Fail(hipErrorNoDevice);
  *count = settings().devices;
  return hipSuccess;
}

hipError_t hipGetDevice(int* device) {
  *device = state().device;
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  if (device < 0 || device >= settings().devices) return Fail(hipErrorInvalidDevice);
  state().device = device;
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int /*device*/) {
  const int values[] = {settings().max_grid, settings().multiprocessors, settings().wavefront};
  *value = values[attribute];
  return hipSuccess;
}

hipError_t hipMallocAsync(void** memory, size_t bytes, hipStream_t stream) {
  if (bytes > static_cast<size_t>(settings().max_allocation) ||
      posix_memalign(memory, kAllocationAlignment, bytes) != 0) {
    return Fail(hipErrorOutOfMemory);
  }
  ++state().counters.live_allocations;
  state().allocations[*memory].reset(*memory, [](void* used) {
    --state().counters.live_allocations;
    std::free(used);
  });
  return Push(stream, [] {});
}

hipError_t hipFreeAsync(void* memory, hipStream_t stream) {
  const auto node = state().allocations.extract(memory);
  if (node.empty()) return Fail(hipErrorInvalidValue);
  const ExecutorStream& target = Resolve(stream);
  if (!target.capture && target.queue.empty()) return hipSuccess;
  return Push(stream, [owner = node.mapped()] {});
}

hipError_t hipMemcpyAsync(void* dst, const void* src, size_t bytes, hipMemcpyKind /*kind*/,
                          hipStream_t stream) {
  return Push(stream, [=] { std::memcpy(dst, src, bytes); });
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
  *stream = new ExecutorStream{state().device};
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  Drain(*stream);
  delete stream;
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  if (Resolve(stream).capture) return Fail(hipErrorStreamCaptureUnsupported);
  ++state().counters.waits;
  Drain(Resolve(stream));
  return std::exchange(state().has_new_fault, false) ? Fail(hipErrorLaunchFailure) : hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned /*flags*/) {
  return Push(stream, [recorded = *event] {
    if (!recorded.pending.expired()) Drain(*recorded.stream);
  });
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  *status = Resolve(stream).capture ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode /*mode*/) {
  if (stream == nullptr || stream->capture) return Fail(hipErrorStreamCaptureUnsupported);
  stream->capture = std::make_unique<ExecutorGraph>();
  return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  *graph = Resolve(stream).capture.release();
  return *graph != nullptr ? hipSuccess : Fail(hipErrorInvalidValue);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* instance, hipGraph_t graph,
                                        uint64_t /*flags*/) {
  *instance = new ExecutorGraph(*graph);
  return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
  return Push(stream, [work = instance->work] {
    for (const std::function<void()>& task : work) task();
  });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t instance) { return hipGraphDestroy(instance); }

hipError_t hipGraphDestroy(hipGraph_t graph) {
  delete graph;
  return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t* event) {
  *event = new ExecutorEvent;
  return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event) {
  delete event;
  return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  event->stream = &Resolve(stream);
  const auto pending = std::make_shared<bool>();
  event->pending = pending;
  return Push(stream, [pending, time = event->time] { *time = std::chrono::steady_clock::now(); });
}

hipError_t hipEventSynchronize(hipEvent_t event) { return hipStreamSynchronize(event->stream); }

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  *milliseconds = std::chrono::duration<float, std::milli>(*stop->time - *start->time).count();
  return hipSuccess;
}
