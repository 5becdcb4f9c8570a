#include "phi/backends/cpu/cpu_allocator.h"

#include <sys/mman.h>

#include <cstdlib>

namespace phi::inline v1 {
namespace {

constexpr size_t kLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

class CPUAllocator final : public Allocator {
 public:
  std::shared_ptr<void> Allocate(size_t bytes) override {
    // Page faults cost more than the move itself, and huge pages take 512 times fewer.
    const bool huge = bytes >= 2 * kHugePage;
    void* memory = nullptr;
    if (posix_memalign(&memory, huge ? kHugePage : kLine, bytes) != 0) return nullptr;
    if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, std::free};
  }
};

}  // namespace

Allocator& DefaultCPUAllocator() {
  static auto* const allocator = new CPUAllocator;
  return *allocator;
}

}  // namespace phi::inline v1
