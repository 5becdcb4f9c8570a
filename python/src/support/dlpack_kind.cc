#include <nanobind/ndarray.h>

#include "phi/api/dispatch.h"
#include "python/src/support/arguments.h"
#include "python/src/support/array_kinds.h"

namespace phi::inline v1::python {
namespace {

nb::object Frameworks(const char* function) {
  return nb::module_::import_("phi_kernels._frameworks").attr(function);
}

// `items` as an array of the framework of `like`. `owner` keeps their memory alive.
nb::object Export(nb::handle like, const Items& items, DLDataType type, DLDevice device,
                  nb::handle owner) {
  const std::vector<size_t> shape = vectorize<size_t>(items.dims);
  DDim strides = items.strides;
  for (int64_t& stride : strides) stride /= items.item_size;
  nb::ndarray<nb::array_api> exported(items.data, shape.size(), shape.data(), owner, strides.data(),
                                      {type.code, type.bits, type.lanes}, device.device_type,
                                      device.device_id);
  return Frameworks("adopt")(like, exported.cast(nb::rv_policy::reference));
}

// Memory of ours is neither pinned nor managed.
DLDevice DeviceOfResult(const ArrayState& like) {
  if (!like.items.place.is_gpu()) return {kDLCPU, 0};
  return {like.device.device_type == kDLROCM ? kDLROCM : kDLCUDA, like.device.device_id};
}

}  // namespace

void DLPackKind::Describe(const DLTensor& tensor, ArrayState* array) {
  array->items = FromDLPack(tensor);
  array->dlpack_type = tensor.dtype;
  array->device = tensor.device;
}

void DLPackKind::Import(Use, ArrayState* array) const {
  const nb::object exported = Frameworks("export")(array->object, array->name);
  // The capsule is never marked as used, so it goes on owning the tensor, and frees it.
  const nb::object capsule = exported[0];
  bool writable = nb::cast<bool>(exported[2]);
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned")) {
    const auto* managed = static_cast<DLManagedTensorVersioned*>(
        PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
    PADDLE_ENFORCE_EQ(
        managed->version.major, DLPACK_MAJOR_VERSION,
        errors::InvalidType("%s uses DLPack %d", array->name, managed->version.major));
    Describe(managed->dl_tensor, array);
    writable &= !(managed->flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED));
  } else {
    PADDLE_ENFORCE(PyCapsule_IsValid(capsule.ptr(), "dltensor"),
                   errors::InvalidType("%s.__dlpack__() gave no DLPack capsule", array->name));
    Describe(
        static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"))->dl_tensor,
        array);
  }
  array->holder = std::make_shared<nb::object>(capsule);
  array->items.writable = writable;
  const nb::object stream = exported[1];
  array->orders_own_stream = !stream.is_none();
  if (array->orders_own_stream) array->stream = PyLong_AsVoidPtr(stream.ptr());
}

void DLPackKind::Allocate(const ArrayState& like, const DDim& dims, DataType dtype,
                          ArrayState* result) const {
  const bool same = dtype == DataType::UNDEFINED || dtype == like.items.dtype;
  nb::object made = Frameworks("empty_like")(
      like.object, ToTuple(dims),
      same ? nb::object(nb::none()) : nb::str(Format("%s", dtype).c_str()));
  if (!made.is_none()) {
    result->object = std::move(made);
    return Import(Use::kWrite, result);
  }

  Items& items = result->items;
  items = same ? Items::Dense(nullptr, dims, like.items.item_size, like.items.dtype)
               : Items::Dense(nullptr, dims, SizeOf(dtype), dtype);
  const DeviceContext& dev_ctx = like.context ? *like.context : DefaultContext(Backend::CPU);
  result->holder = dev_ctx.AllocBytes(items.nbytes());
  items.data = result->holder.get();
  items.place = like.items.place;
  result->like = like.object;
  result->dlpack_type = same ? like.dlpack_type : ToDLPack(dtype);
  result->device = DeviceOfResult(like);
  result->stream = like.stream;
  result->orders_own_stream = false;
}

nb::object DLPackKind::Adopt(const ArrayState& result) {
  return Export(result.like, result.items, result.dlpack_type, result.device, Keep(result.holder));
}

nb::object DLPackKind::Wrap(const ArrayState& like, const DenseTensor& tensor) const {
  return Export(like.object, Items::Of(tensor), ToDLPack(tensor.dtype()), DeviceOfResult(like),
                Keep(tensor.Holder()));
}

nb::object DLPackKind::DenseView(const ArrayState& array, const DDim& dims) const {
  return Export(array.object, Items::Dense(array.items.data, dims, array.items.item_size),
                array.dlpack_type, array.device, Keep(array.holder));
}

bool DLPackKind::SameDType(const ArrayState& a, const ArrayState& b) const {
  return SameType(a.dlpack_type, b.dlpack_type);
}

}  // namespace phi::inline v1::python
