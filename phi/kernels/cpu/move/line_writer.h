#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/kernels/cpu/move/tile.h"

namespace phi::inline v1::cpu {

// Writes runs of bytes past the cache, which saves reading the lines that they replace. That works
// only on whole lines, so the tail of a run waits in a slot until the run that continues it comes.
// Any order of runs is right; the planner's order makes most of them continue.
class LineWriter {
 public:
  struct Run {
    Offsets at;
    int32_t bytes;  // At least a line.
    int32_t slot;
  };

  static constexpr int64_t kBytesPerSlot = kCacheLine + sizeof(std::byte*);

  // `memory` is aligned to a line, holds kBytesPerSlot for each slot, and lives on between writers.
  LineWriter(std::byte* memory, int64_t slots)
      : tails_(memory), ends_(reinterpret_cast<std::byte**>(memory + slots * kCacheLine), slots) {}

  void Clear() const;

  // The runs of one tile, and the source of a later one.
  struct Job {
    const std::vector<Run>* runs;
    const std::byte* src;
    std::byte* dst;
    int64_t first_slot;
    // One of these lines is prefetched for each that is written, which keeps reads and writes
    // level. All at once, the prefetches would stall.
    const std::vector<int64_t>* lines_ahead;
    const std::byte* src_ahead;
    // Up to a line around each run is read, but nothing outside this.
    const std::byte* readable_begin;
    const std::byte* readable_end;
  };

  void Write(const Job& job, Slice slice) const;

  // Orders this thread's writes before whatever it does next.
  static void Fence();

  // Writes the tails that still wait.
  void Drain() const;

 private:
  std::byte* tails_;
  std::span<std::byte*> ends_;  // Where each slot's tail ends in the destination; null if empty.
};

}  // namespace phi::inline v1::cpu
