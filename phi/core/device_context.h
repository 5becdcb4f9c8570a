#pragma once

#include <cstdint>
#include <memory>
#include <typeinfo>

#include "phi/core/allocator.h"
#include "phi/core/backend.h"
#include "phi/core/dense_tensor.h"

namespace phi::inline v1 {

// What a kernel runs with: a back end, a place and an allocator. Safe to share between threads.
class PHI_API DeviceContext {
 public:
  virtual ~DeviceContext();

  Backend backend() const { return backend_; }
  const Place& GetPlace() const { return place_; }
  Allocator& GetAllocator() const { return *allocator_; }
  // The allocator must outlive the context.
  void SetAllocator(Allocator* allocator) { allocator_ = allocator; }

  // Returns the tensor's storage, for writing; allocates it where there is none.
  void* Alloc(DenseTensor* tensor, DataType dtype) const;
  template <typename T>
  T* Alloc(DenseTensor* tensor) const {
    return static_cast<T*>(Alloc(tensor, kDataTypeOf<T>));
  }

  // Scratch memory from the allocator. Throws ResourceExhausted, and is never null.
  std::shared_ptr<void> AllocBytes(int64_t bytes) const;

  // Throws unless this context's kernels can read `tensor`, the argument `name` of `op`.
  void CheckInput(const char* op, const char* name, const DenseTensor& tensor) const;

  // Blocks until the work queued so far is done.
  virtual void Wait() const {}

 protected:
  DeviceContext(Backend backend, Place place, Allocator* allocator)
      : backend_(backend), place_(place), allocator_(allocator) {}

 private:
  Backend backend_;
  Place place_;
  Allocator* allocator_;
};

// The context as the type that a back end's kernels take.
template <typename Context>
const Context& ContextCast(const DeviceContext& dev_ctx) {
  if (typeid(dev_ctx) == typeid(Context)) return static_cast<const Context&>(dev_ctx);
  const auto* context = dynamic_cast<const Context*>(&dev_ctx);
  PADDLE_ENFORCE_NOT_NULL(
      context, errors::InvalidType("this kernel cannot run on a %s context", dev_ctx.backend()));
  return *context;
}

}  // namespace phi::inline v1
