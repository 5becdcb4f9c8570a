#pragma once

#include <memory>

#include "phi/api/dlpack.h"
#include "python/src/support/binding.h"

namespace phi::inline v1::python {

enum class Use {
  kMove,     // Read, as items of any dtype.
  kCompute,  // Read, as numbers. Big-endian or unaligned NumPy arrays are converted first.
  kWrite,    // Written, and perhaps read.
};

class ArrayKind;

// What an Array knows of its Python object. Only the kinds of array_kinds.h fill it in.
struct ArrayState {
  ArrayState() {}

  const ArrayKind* kind = nullptr;
  const char* name = "the result";
  nb::object object;  // Null for a result that its framework adopts once it is written.
  nb::object like;    // Set for such a result: an array of that framework.
  std::shared_ptr<void> holder;
  Items items;
  DLDataType dlpack_type{};
  DLDevice device{kDLCPU, 0};
  void* stream = nullptr;
  bool orders_own_stream = true;  // If not, the stream is waited for before Python goes on.
  std::shared_ptr<const DeviceContext> context;  // On a GPU.
};

// A Python array, borrowed without a copy for one call:
//
//   const Array x(x_object, "x", Use::kCompute);
//   const DeviceContext& dev_ctx = x.Context(backend);
//   Array result = x.Result(dims, out);
//   DenseTensor target = result.tensor();
//   RunWithoutGil(x.nbytes(), [&] { Op(dev_ctx, x.tensor(), &target); });
//   return result.Finish();
//
// Whatever the array carries beyond its values is kept, or the array is refused.
class Array {
 public:
  // `name` is the argument's, for errors.
  Array(nb::handle object, const char* name, Use use);

  const Items& items() const { return state_.items; }
  const DDim& dims() const { return state_.items.dims; }
  // UNDEFINED for records, strings, big-endian numbers and the like.
  DataType dtype() const { return state_.items.dtype; }
  int64_t nbytes() const { return state_.items.nbytes(); }
  // Throws TypeError unless items().IsTyped(). Needs no GIL.
  DenseTensor tensor() const;

  // The context of the back end that `backend` names, or for None of the array's device. On a GPU
  // it queues on the framework's current stream. It lasts as long as this object.
  const DeviceContext& Context(nb::handle backend = {}) const;

  // Throws unless `other` is on the same device, and on a GPU on the same stream.
  void CheckBeside(const Array& other) const;

  // Where the result goes: `out`, checked, or for None a new dense array of this one's kind and
  // device. UNDEFINED stands for this array's own dtype, whatever it is.
  Array Result(const DDim& dims, nb::handle out = {}, DataType dtype = DataType::UNDEFINED) const;

  // The Python object of a result, or of any array of Use::kWrite, once the kernels are queued.
  nb::object Finish() const;

  // A tensor that owns its storage as an array of this one's kind, without a copy.
  nb::object Wrap(const DenseTensor& tensor) const;

  // The memory from items().data on as a dense array of this one's kind, which keeps it alive.
  nb::object DenseView(const DDim& dims) const;

 private:
  Array(const Array& like, const DDim& dims, DataType dtype);
  Array(const Array& like, const DDim& dims, DataType dtype, nb::handle out);

  ArrayState state_;
};

// A tensor on the CPU that owns its storage as a NumPy array, without a copy.
nb::object WrapAsNumPy(const DenseTensor& tensor);

// Calls `work`, and lets other Python threads run meanwhile where `bytes` makes that worth it.
template <typename Work>
void RunWithoutGil(int64_t bytes, const Work& work) {
  constexpr int64_t kLongCall = 64 << 10;
  if (bytes < kLongCall) {
    work();
    return;
  }
  const nb::gil_scoped_release release;
  work();
}

}  // namespace phi::inline v1::python
