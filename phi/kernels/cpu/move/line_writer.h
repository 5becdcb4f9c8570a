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
  static constexpr int64_t kBytesPerSlot = kCacheLine + sizeof(std::byte*);

  // `memory` is aligned to a line, holds kBytesPerSlot for each slot, and lives on between writers.
  LineWriter(std::byte* memory, int64_t slots)
      : tails_(memory), ends_(reinterpret_cast<std::byte**>(memory + slots * kCacheLine), slots) {}

  void Clear() const;

  // Copies each run of `bytes`, at least a line, through the slots from `first_slot` on. The line
  // before each source run and the line after it must be readable.
  void Write(std::span<const Offsets> runs, int64_t bytes, const std::byte* src, std::byte* dst,
             int64_t first_slot, Lookahead ahead) const;

  // Orders this thread's writes before whatever it does next.
  static void Fence();

  // Writes the tails that still wait.
  void Drain() const;

 private:
  std::byte* tails_;
  std::span<std::byte*> ends_;  // Where each slot's tail ends in the destination; null if empty.
};

}  // namespace phi::inline v1::cpu
