#pragma once

#include <cstddef>
#include <cstdint>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"
#include "phi/kernels/cpu/move/tile.h"

namespace phi::inline v1::cpu {

// Writes runs of bytes past the cache, which saves reading the lines that they replace. That works
// only on whole lines, so the ends of a run wait in its slot: the tail for the run that continues
// it, and the head for the tail of the slot before. Any order of runs is right; the planner's order
// makes most of them meet.
class LineWriter {
 public:
  struct Run {
    Offsets at;
    int32_t bytes;  // At least a line.
    int32_t slot;
  };

  // For each slot, a copy of a line and the place in the destination where its wanted part ends
  // (for a tail) or starts (for a head). The place is null where nothing waits.
  struct Waiting {
    std::byte* lines;
    std::byte** edges;
  };

  static int64_t MemoryBytes(int64_t slots) { return 2 * WaitingBytes(slots); }

  // `memory` is aligned to a line, and lives on between writers.
  LineWriter(std::byte* memory, int64_t slots)
      : slots_(slots), tails_(WaitingIn(memory)), heads_(WaitingIn(memory + WaitingBytes(slots))) {}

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

  // Writes what still waits.
  void Drain() const;

 private:
  // The last slot looks at the head of one more.
  static int64_t WaitingBytes(int64_t slots) {
    return RoundUp(slots * kCacheLine + (slots + 1) * sizeof(std::byte*), kCacheLine);
  }
  Waiting WaitingIn(std::byte* memory) const {
    return {memory, reinterpret_cast<std::byte**>(memory + slots_ * kCacheLine)};
  }

  int64_t slots_;
  Waiting tails_;
  Waiting heads_;
};

}  // namespace phi::inline v1::cpu
