#include "test/kernels/gpu/executor/grid.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "phi/core/errors.h"
#include "test/kernels/gpu/executor/executor.h"
#include "test/kernels/gpu/executor/fiber.h"

namespace phi::test::executor {
namespace {

const std::function<void()>* kernel = nullptr;
bool has_returned = false;
std::string fault;

// A fiber runs one thread of every block, and rests between them.
[[noreturn]] void RunThreads() {
  while (true) {
    (*kernel)();
    has_returned = true;
    Fiber::Yield();
  }
}

void RunBlock(uint32_t threads) {
  static auto* const fibers = new std::deque<Fiber>;
  while (fibers->size() < threads) fibers->emplace_back(RunThreads);

  std::vector<uint32_t> waiting(threads);
  for (uint32_t i = 0; i < threads; ++i) waiting[i] = settings().reversed ? threads - 1 - i : i;
  while (!waiting.empty()) {
    std::erase_if(waiting, [](uint32_t thread) {
      threadIdx.x = thread;
      (*fibers)[thread].Resume();
      return std::exchange(has_returned, false);
    });
    if (!waiting.empty() && waiting.size() < threads && fault.empty()) {
      fault = "some threads returned while others waited at a barrier";
    }
  }
}

}  // namespace

bool Inspect(const Access& access) {
  const char* problem = nullptr;
  if (access.address % access.bytes != 0) problem = "is misaligned";
  if (access.is_shared && access.address + access.bytes > shared_size) problem = "is out of bounds";
  if (problem == nullptr) {
    settings().observer->OnAccess(threadIdx.x, access);
  } else if (fault.empty()) {
    fault = Format("a %d-byte access to %s memory by thread %d of block %d %s", access.bytes,
                   access.is_shared ? "shared" : "global", threadIdx.x, blockIdx.x, problem);
  }
  return problem == nullptr;
}

std::string RunGrid(const std::function<void()>& thread_body, uint32_t blocks, uint32_t threads,
                    size_t shared_bytes) {
  std::vector<unsigned char> shared(shared_bytes);
  kernel = &thread_body;
  shared_memory = shared.data();
  shared_size = shared_bytes;
  is_observed = settings().observer != nullptr;

  const uint32_t count = is_observed ? std::min(blocks, settings().sampled_blocks) : blocks;
  for (uint32_t i = 0; i < count && fault.empty(); ++i) {
    // Steps of a large prime keep a sample from falling in step with the grid's axes.
    const uint32_t block = count == blocks ? i : (i + 1) * uint64_t{2654435761} % blocks;
    blockIdx.x = settings().reversed ? blocks - 1 - block : block;
    std::ranges::fill(shared, 0xFF);  // Nothing is left from the block before; as floats, NaNs.
    RunBlock(threads);
    if (is_observed) settings().observer->OnBlockEnd();
  }
  return std::exchange(fault, {});
}

hipError_t RunTestKernel(const std::function<void(const TestThread&)>& body, uint32_t blocks,
                         uint32_t shared_bytes) {
  const auto thread_body = [&body] {
    body({threadIdx.x, __syncthreads, gpu::LoadShared<uint32_t>, gpu::StoreShared<uint32_t>,
          gpu::LoadGlobal<uint4>});
  };
  const hipError_t status =
      Enqueue(thread_body, dim3(blocks), dim3(gpu::kBlockThreads), shared_bytes, nullptr);
  return status != hipSuccess ? status : hipStreamSynchronize(nullptr);
}

}  // namespace phi::test::executor

void __syncthreads() { phi::test::executor::Fiber::Yield(); }
