#include "phi/backends/cpu/cpu_allocator.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <thread>
#include <vector>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/fork_safe_mutex.h"

namespace phi::inline v1 {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kMostKeptBytes = size_t{512} << 20;
constexpr size_t kMostKeptBlocks = 32;
constexpr auto kLongestKept = std::chrono::seconds(2);
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kSmallestBlock = SIZE_MAX;  // ASan checks only what malloc hands out.
#else
constexpr size_t kSmallestBlock = size_t{256} << 10;
#endif

struct Block {
  std::byte* memory = nullptr;
  size_t bytes = 0;
  Clock::time_point freed;
};

// Eight sizes for each power of two, so that similar requests share blocks.
size_t BlockSize(size_t bytes) {
  const size_t step = std::bit_floor(bytes) / 8;
  return (bytes + step - 1) / step * step;
}

std::byte* Map(size_t bytes) {
  const size_t slack = bytes >= kHugePage ? kHugePage : 0;
  void* mapped =
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  auto* memory = static_cast<std::byte*>(mapped);
  if (slack == 0) return memory;
  const size_t before = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  if (before > 0) munmap(memory, before);
  munmap(memory + before + bytes, slack - before);
  AskForHugePages(memory + before, bytes);
  return memory + before;
}

std::shared_ptr<void> AllocateSmall(size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  void* memory = nullptr;  // Of the exact size, so that ASan sees one byte too many.
  if (posix_memalign(&memory, cpu::kCacheLine, bytes) != 0) return nullptr;
  return {memory, std::free};
#else
  // Aligning by hand is several times faster than posix_memalign, which skips malloc's caches.
  auto* memory = static_cast<std::byte*>(std::malloc(bytes + cpu::kCacheLine));
  if (memory == nullptr) return nullptr;
  return {memory + -reinterpret_cast<uintptr_t>(memory) % cpu::kCacheLine,
          [memory](std::byte*) { std::free(memory); }};
#endif
}

class CPUAllocator final : public Allocator {
 public:
  static CPUAllocator& Instance() {
    static auto* const allocator = new CPUAllocator;
    return *allocator;
  }

  std::shared_ptr<void> Allocate(size_t bytes) override {
    if (bytes < kSmallestBlock) {
      return AllocateSmall(bytes);
    }
    if (bytes > SIZE_MAX / 2) return nullptr;
    const size_t size = BlockSize(bytes);
    std::byte* memory = TakeKept(size);
    if (memory == nullptr) memory = Map(size);
    if (memory == nullptr) {
      Trim(Clock::time_point::max());
      memory = Map(size);
    }
    if (memory == nullptr) return nullptr;
    return {memory, [this, size](std::byte* freed) { Keep({freed, size, Clock::now()}); }};
  }

  // Unmaps the blocks freed before `oldest`, and more while over the limits.
  void Trim(Clock::time_point oldest) {
    while (true) {
      std::unique_lock lock(mutex_);
      if (kept_.empty() || (kept_.front().freed >= oldest && kept_bytes_ <= kMostKeptBytes)) return;
      const Block block = Remove(kept_.begin());
      lock.unlock();
      munmap(block.memory, block.bytes);
    }
  }

 private:
  CPUAllocator() {
    kept_.reserve(kMostKeptBlocks);
    // A forked child has no janitor, and would have to copy a kept block to write to it.
    pthread_atfork(nullptr, nullptr, [] {
      Instance().has_janitor_ = false;
      ReleaseCachedMemory();
    });
  }

  Block Remove(std::vector<Block>::iterator position) {
    const Block block = *position;
    kept_bytes_ -= block.bytes;
    kept_.erase(position);
    return block;
  }

  // The most recently freed, which is the likeliest to be in the cache.
  std::byte* TakeKept(size_t size) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(kept_.rbegin(), kept_.rend(), size, &Block::bytes);
    return found != kept_.rend() ? Remove(std::prev(found.base())).memory : nullptr;
  }

  void Keep(const Block& block) {
    Block dropped = block;
    if (block.bytes <= kMostKeptBytes) {
      const std::lock_guard lock(mutex_);
      dropped = kept_.size() == kMostKeptBlocks ? Remove(kept_.begin()) : Block();
      kept_.push_back(block);
      kept_bytes_ += block.bytes;
    }
    if (dropped.memory != nullptr) munmap(dropped.memory, dropped.bytes);
    Trim(block.freed - kLongestKept);
    if (!has_janitor_.load() && !has_janitor_.exchange(true)) StartJanitor();
  }

  // A thread that lives for as long as blocks are kept, so that an idle program holds none.
  void StartJanitor() try {
    std::thread([this] {
      while (const std::optional<Clock::time_point> due = NextExpiry()) {
        std::this_thread::sleep_until(*due);
        Trim(Clock::now() - kLongestKept);
      }
    }).detach();
  } catch (const std::exception&) {
    has_janitor_ = false;
    Trim(Clock::time_point::max());
  }

  // Dismisses the janitor where there is none.
  std::optional<Clock::time_point> NextExpiry() {
    const std::lock_guard lock(mutex_);
    has_janitor_ = !kept_.empty();
    return kept_.empty() ? std::nullopt : std::optional(kept_.front().freed + kLongestKept);
  }

  ForkSafeMutex mutex_;
  std::vector<Block> kept_;  // Oldest first.
  size_t kept_bytes_ = 0;
  std::atomic<bool> has_janitor_ = false;
};

}  // namespace

Allocator& DefaultCPUAllocator() { return CPUAllocator::Instance(); }

void ReleaseCachedMemory() { CPUAllocator::Instance().Trim(Clock::time_point::max()); }

void AskForHugePages(void* memory, size_t bytes) {
  const size_t before = -reinterpret_cast<uintptr_t>(memory) % kHugePage;
  if (bytes < before + kHugePage) return;
  madvise(static_cast<std::byte*>(memory) + before, (bytes - before) / kHugePage * kHugePage,
          MADV_HUGEPAGE);
}

}  // namespace phi::inline v1
