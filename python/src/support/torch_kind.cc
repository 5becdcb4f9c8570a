#include <string>

#include "phi/backends/cpu/cpu_allocator.h"
#include "python/src/support/arguments.h"
#include "python/src/support/array_kinds.h"
#include "python/src/support/delegate.h"

namespace phi::inline v1::python {
namespace {

// What each call needs of PyTorch, looked up once and never released.
struct Torch {
  explicit Torch(nb::handle torch) : module(torch.inc_ref()) {
    const auto keep = [](nb::object object) { return object.release(); };
    tensor = keep(torch.attr("Tensor"));
    parameter = keep(torch.attr("nn").attr("Parameter"));
    is_neg = keep(tensor.attr("is_neg"));
    is_conj = keep(tensor.attr("is_conj"));
    has_names = keep(nb::getattr(tensor, "has_names", nb::none()));
    new_empty = keep(tensor.attr("new_empty"));
    is_grad_enabled = keep(torch.attr("is_grad_enabled"));
    is_tracing = keep(torch.attr("_C").attr("_is_tracing"));
    get_num_threads = keep(torch.attr("get_num_threads"));
    increment_version = keep(torch.attr("autograd").attr("graph").attr("increment_version"));
    forward_ad = keep(torch.attr("autograd").attr("forward_ad"));
    // DLPack's table of C functions, from PyTorch 2.10 on. `__dlpack__` takes ten times as long.
    const nb::object table = nb::getattr(tensor, "__dlpack_c_exchange_api__", nb::none());
    if (PyCapsule_IsValid(table.ptr(), "dlpack_exchange_api")) {
      exchange =
          static_cast<DLPackExchangeAPI*>(PyCapsule_GetPointer(table.ptr(), "dlpack_exchange_api"));
      if (exchange->header.version.major != DLPACK_MAJOR_VERSION) exchange = nullptr;
    }
  }

  nb::handle module, tensor, parameter, is_neg, is_conj, has_names, new_empty, is_grad_enabled,
      is_tracing, get_num_threads, increment_version, forward_ad;
  nb::handle requires_grad = PyUnicode_InternFromString("requires_grad");
  nb::handle current_level = PyUnicode_InternFromString("_current_level");
  const DLPackExchangeAPI* exchange = nullptr;
};

const Torch* torch = nullptr;

bool IsTrue(const nb::object& value) { return value.ptr() == Py_True; }

bool RecordsGradient(nb::handle x) {
  return IsTrue(nb::getattr(x, torch->requires_grad)) && IsTrue(torch->is_grad_enabled());
}

bool IsPlain(nb::handle x) { return x.type().is(torch->tensor) || x.type().is(torch->parameter); }

bool HasTangent(nb::handle x) {
  return nb::cast<int>(nb::getattr(torch->forward_ad, torch->current_level)) >= 0 &&
         !torch->forward_ad.attr("unpack_dual")(x).attr("tangent").is_none();
}

void CheckNothingIsLost(nb::handle x, const char* name) {
  PADDLE_ENFORCE(IsPlain(x),
                 errors::InvalidType("%s is a %s, and what that adds to a tensor would be lost: "
                                     "pass %s.as_subclass(torch.Tensor) for the values alone",
                                     name, Py_TYPE(x.ptr())->tp_name, name));
  PADDLE_ENFORCE(!RecordsGradient(x) && !HasTangent(x),
                 errors::InvalidArgument("%s requires grad, which this call would not record: "
                                         "pass %s.detach()",
                                         name, name));
  // A trace would record the result's allocation, and nothing that fills it.
  PADDLE_ENFORCE(!IsTrue(torch->is_tracing()),
                 errors::Unimplemented("torch.jit.trace would not record this call on %s", name));
  PADDLE_ENFORCE(torch->has_names.is_none() || !IsTrue(torch->has_names(x)),
                 errors::InvalidArgument("%s has named axes, which would be lost: pass "
                                         "%s.rename(None)",
                                         name, name));
}

[[noreturn]] void RefuseUnshareable(nb::handle x, const char* name, nb::python_error* error) {
  for (const char* sort : {"quantized", "nested", "meta", "mkldnn"}) {
    PADDLE_ENFORCE(!IsTrue(x.attr(Format("is_%s", sort).c_str())),
                   errors::InvalidType("%s is a %s tensor, not a plain strided one", name, sort));
  }
  const std::string layout = ToText(x.attr("layout"));
  PADDLE_ENFORCE_EQ(layout, "torch.strided",
                    errors::InvalidType("%s has layout %s, not a strided one", name, layout));
  nb::raise_from(*error, PyExc_TypeError, "PyTorch cannot share the memory of %s", name);
}

class TorchKind final : public DLPackKind {
 public:
  void Import(Use use, ArrayState* array) const override {
    CheckNothingIsLost(array->object, array->name);
    // DLPack knows neither bit, and would hand over values with the wrong sign.
    if (IsTrue(torch->is_neg(array->object)) || IsTrue(torch->is_conj(array->object))) {
      PADDLE_ENFORCE_NE(
          use, Use::kWrite,
          errors::InvalidArgument("%s has its negation or conjugation bit set", array->name));
      array->object = array->object.attr("resolve_neg")().attr("resolve_conj")();
    }
    try {
      Borrow(array);
    } catch (nb::python_error& error) {
      RefuseUnshareable(array->object, array->name, &error);
    }
    // Autograd must learn that what it saved is overwritten.
    if (use == Use::kWrite) torch->increment_version(array->object);
  }

  void Allocate(const ArrayState& like, const DDim& dims, DataType dtype,
                ArrayState* result) const override {
    if (dtype == DataType::UNDEFINED || dtype == like.items.dtype) {
      result->object = torch->new_empty(like.object, ToTuple(dims));
    } else {
      const nb::object type = torch->module.attr(Format("%s", dtype).c_str());
      result->object = torch->new_empty(like.object, ToTuple(dims), "dtype"_a = type);
    }
    Borrow(result);
    if (!result->items.place.is_gpu()) AskForHugePages(result->items.data, result->items.nbytes());
  }

  nb::object DenseView(const ArrayState& array, const DDim& dims) const override {
    return array.object.attr("as_strided")(ToTuple(dims), ToTuple(DenseStrides(dims)));
  }

  // A DataLoader's workers set PyTorch to one thread, so as not to crowd each other.
  int MaxThreads(const ArrayState&) const override {
    return nb::cast<int>(torch->get_num_threads());
  }

 private:
  void Borrow(ArrayState* array) const {
    if (torch->exchange == nullptr) {
      nb::object tensor = std::exchange(array->object, array->object.attr("detach")());
      DLPackKind::Import(Use::kMove, array);
      array->object = std::move(tensor);
      return;
    }
    DLTensor tensor;
    if (torch->exchange->dltensor_from_py_object_no_sync(array->object.ptr(), &tensor) != 0) {
      nb::raise_python_error();
    }
    Describe(tensor, array);
    if (array->items.place.is_gpu() &&
        torch->exchange->current_work_stream(tensor.device.device_type, tensor.device.device_id,
                                             &array->stream) != 0) {
      nb::raise_python_error();
    }
  }
};

constinit const TorchKind kTorch;

}  // namespace

const ArrayKind* TorchKindOf(nb::handle object) {
  if (torch == nullptr) {
    const nb::handle module = LoadedModule("torch");
    // Another thread may be halfway through importing it, and then has no tensor to pass.
    if (!module.is_valid() || !nb::isinstance(object, nb::getattr(module, "Tensor", nb::tuple()))) {
      return nullptr;
    }
    torch = new Torch(module);
  }
  auto* const tensor_type = reinterpret_cast<PyTypeObject*>(torch->tensor.ptr());
  return PyObject_TypeCheck(object.ptr(), tensor_type) ? &kTorch : nullptr;
}

bool NeedsTorchOperator(nb::handle x) {
  return NumPyKindOf(x) == nullptr && TorchKindOf(x) != nullptr && IsPlain(x) && RecordsGradient(x);
}

}  // namespace phi::inline v1::python
