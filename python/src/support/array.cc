#include "python/src/support/array.h"

#include <string>

#include "python/src/support/arguments.h"
#include "python/src/support/array_kinds.h"
#include "python/src/support/contexts.h"

namespace phi::inline v1::python {
namespace {

const ArrayKind* KindOf(nb::handle object) {
  static const DLPackKind kDLPack;
  if (const ArrayKind* kind = NumPyKindOf(object)) return kind;
  if (const ArrayKind* kind = TorchKindOf(object)) return kind;
  return &kDLPack;
}

std::string DTypeName(const ArrayState& array) {
  if (nb::hasattr(array.object, "dtype")) return ToText(array.object.attr("dtype"));
  return std::string(DataTypeToString(array.items.dtype));
}

}  // namespace

Array::Array(nb::handle object, const char* name, Use use) {
  state_.kind = KindOf(object);
  state_.name = name;
  state_.object = nb::borrow(object);
  state_.kind->Import(use, &state_);
  if (use == Use::kWrite) {
    PADDLE_ENFORCE(items().writable, errors::InvalidArgument("%s is read-only", name));
  } else {
    state_.items.writable = false;
  }
  PADDLE_ENFORCE(use != Use::kCompute || dtype() != DataType::UNDEFINED,
                 errors::InvalidType("%s has dtype %s, which this call does not take", name,
                                     DTypeName(state_)));
  if (items().place.is_gpu()) {
    state_.context = StreamContext(items().place.GetDeviceId(), state_.stream);
  }
}

Array::Array(const Array& like, const DDim& dims, DataType dtype) {
  state_.kind = like.state_.kind;
  state_.context = like.state_.context;
  state_.kind->Allocate(like.state_, dims, dtype, &state_);
}

Array::Array(const Array& like, const DDim& dims, DataType dtype, nb::handle out)
    : Array(out, "out", Use::kWrite) {
  like.CheckBeside(*this);
  const DataType wanted = dtype != DataType::UNDEFINED ? dtype : like.dtype();
  const bool same_dtype =
      wanted != DataType::UNDEFINED
          ? wanted == this->dtype()
          : state_.kind == like.state_.kind && state_.kind->SameDType(state_, like.state_);
  PADDLE_ENFORCE(same_dtype,
                 errors::InvalidType(
                     "out has dtype %s, but the result has %s", DTypeName(state_),
                     dtype != DataType::UNDEFINED ? Format("%s", dtype) : DTypeName(like.state_)));
  PADDLE_ENFORCE_EQ(
      this->dims(), dims,
      errors::InvalidArgument("out has shape %s, but the result has %s", this->dims(), dims));
  state_.orders_own_stream &= like.state_.orders_own_stream;
}

DenseTensor Array::tensor() const {
  PADDLE_ENFORCE(
      items().IsTyped(),
      errors::InvalidType("%s must hold aligned numbers in the machine's byte order", state_.name));
  return items().AsTensor();
}

const DeviceContext& Array::Context(nb::handle backend) const {
  const Backend own = items().place.is_gpu() ? Backend::GPU : Backend::CPU;
  const Backend chosen = ToBackend(backend).value_or(own);
  if ((chosen == Backend::GPU) != (own == Backend::GPU)) {
    if (chosen == Backend::GPU) StreamContext(0, nullptr);  // A missing device is the first cause.
    throw errors::InvalidArgument("%s is on %s, where the %s back end does not run", state_.name,
                                  items().place, chosen);
  }
  return own == Backend::GPU ? *state_.context
                             : HostContext(chosen, state_.kind->MaxThreads(state_));
}

void Array::CheckBeside(const Array& other) const {
  PADDLE_ENFORCE_EQ(items().place, other.items().place,
                    errors::InvalidArgument("%s is on %s, but %s is on %s", other.state_.name,
                                            other.items().place, state_.name, items().place));
  PADDLE_ENFORCE_EQ(
      state_.stream, other.state_.stream,
      errors::InvalidArgument("%s and %s belong to frameworks whose current streams differ",
                              state_.name, other.state_.name));
}

Array Array::Result(const DDim& dims, nb::handle out, DataType dtype) const {
  if (!out.is_valid() || out.is_none()) return {*this, dims, dtype};
  return {*this, dims, dtype, out};
}

nb::object Array::Finish() const {
  if (state_.context != nullptr && !state_.orders_own_stream) {
    const nb::gil_scoped_release release;
    state_.context->Wait();
  }
  return state_.object.is_valid() ? state_.object : DLPackKind::Adopt(state_);
}

nb::object Array::Wrap(const DenseTensor& tensor) const {
  PADDLE_ENFORCE(
      tensor.Holder() != nullptr && tensor.place() == items().place,
      errors::PreconditionNotMet("the result has no storage of its own on %s", items().place));
  if (state_.context != nullptr) {
    const nb::gil_scoped_release release;
    state_.context->Wait();
  }
  return state_.kind->Wrap(state_, tensor);
}

nb::object Array::DenseView(const DDim& dims) const {
  Finish();
  return state_.kind->DenseView(state_, dims);
}

nb::object Keep(std::shared_ptr<void> holder) {
  using Holder = std::shared_ptr<void>;
  return nb::capsule(new Holder(std::move(holder)),
                     [](void* kept) noexcept { delete static_cast<Holder*>(kept); });
}

}  // namespace phi::inline v1::python
