#include "python/src/support/numpy_memory.h"

#include <numpy/ndarraytypes.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

#include "phi/backends/cpu/cpu_allocator.h"
#include "phi/backends/cpu/cpu_info.h"

namespace phi::inline v1::python {
namespace {

// Lies just before an array's data.
struct alignas(cpu::kCacheLine) Header {
  std::shared_ptr<void> holder;
  size_t bytes;
};

Header* HeaderOf(void* data) { return static_cast<Header*>(data) - 1; }

void* Allocate(void*, size_t bytes) try {
  const std::shared_ptr<void> holder = DefaultCPUAllocator().Allocate(sizeof(Header) + bytes);
  return holder != nullptr ? new (holder.get()) Header{holder, bytes} + 1 : nullptr;
} catch (const std::bad_alloc&) {
  return nullptr;
}

void* AllocateZeroed(void*, size_t count, size_t item_size) {
  void* data = Allocate(nullptr, count * item_size);
  return data != nullptr ? std::memset(data, 0, count * item_size) : nullptr;
}

void Free(void*, void* data, size_t) {
  if (data == nullptr) return;
  const std::shared_ptr<void> last_holder = std::move(HeaderOf(data)->holder);
}

void* Reallocate(void*, void* old, size_t bytes) {
  void* data = Allocate(nullptr, bytes);
  if (data == nullptr || old == nullptr) return data;
  std::memcpy(data, old, std::min(bytes, HeaderOf(old)->bytes));
  Free(nullptr, old, 0);
  return data;
}

}  // namespace

nb::handle PooledMemoryHandler() {
  static PyDataMem_Handler handler{
      "phi_kernels", 1, {nullptr, Allocate, AllocateZeroed, Reallocate, Free}};
  static const nb::handle kCapsule =
      Checked(PyCapsule_New(&handler, "mem_handler", nullptr)).release();
  return kCapsule;
}

}  // namespace phi::inline v1::python
