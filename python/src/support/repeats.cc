#include "python/src/support/repeats.h"

#include <numpy/ndarraytypes.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "python/src/support/array_kinds.h"
#include "python/src/support/call_signature.h"

namespace phi::inline v1::python {
namespace {

constexpr int kSightingsBeforeKeeping = 3;

PyArrayObject* AsArray(nb::handle object) { return reinterpret_cast<PyArrayObject*>(object.ptr()); }

struct KeptCall {
  std::vector<uintptr_t> signature;
  std::vector<nb::object> identified;
  Repeat repeat;
  nb::object result_dtype;
  DDim result_dims;
  int64_t bytes;  // Of the larger array.
};

// The GIL guards the slots. They are never destroyed, since Python may be gone by then.
struct Slot {
  KeptCall* kept;  // Owned.
  size_t newcomer;
  int sightings;
};
std::array<Slot, 256> slots;

// A call that is to be kept, if its binding makes an offer.
struct Request {
  const void* x_data;
  std::optional<Repeat> repeat;
};
thread_local Request* request = nullptr;

std::vector<std::pair<PyObject*, vectorcallfunc>> bindings;

PyObject* CallBinding(const RawCall& call, Request* asked) {
  const vectorcallfunc binding =
      std::ranges::find(bindings, call.function, &decltype(bindings)::value_type::first)->second;
  Request* const outer = std::exchange(request, asked);
  PyObject* result = binding(call.function, call.args, call.flagged_count, call.names);
  request = outer;
  return result;
}

PyObject* CallAndKeep(const RawCall& call, const CallSignature& signature, Slot* slot) {
  std::vector<nb::object> identified = CallSignature::IdentifiedObjects(call);
  PyArrayObject* x = AsArray(call.args[0]);
  Request asked{PyArray_DATA(x), std::nullopt};
  nb::object result = nb::steal(CallBinding(call, &asked));
  // Another thread may have changed an argument meanwhile.
  if (result.is_valid() && asked.repeat.has_value() &&
      std::ranges::equal(CallSignature(call).words(), signature.words())) {
    PyArrayObject* made = AsArray(result);
    const std::unique_ptr<KeptCall> replaced(std::exchange(
        slot->kept,
        new KeptCall{{signature.words().begin(), signature.words().end()},
                     std::move(identified),
                     *std::move(asked.repeat),
                     result.attr("dtype"),
                     DDim(PyArray_DIMS(made), PyArray_NDIM(made)),
                     std::max(nb::cast<int64_t>(result.attr("nbytes")),
                              nb::cast<int64_t>(nb::getattr(call.args[0], "nbytes")))}));
  }
  return result.release().ptr();
}

// The call is out of its slot while it runs, where another thread could replace it.
PyObject* RunKept(Slot* slot, PyObject* x, PyObject* out) {
  const auto put_back = [slot](KeptCall* kept) { delete std::exchange(slot->kept, kept); };
  const std::unique_ptr<KeptCall, decltype(put_back)> kept(std::exchange(slot->kept, nullptr),
                                                           put_back);
  nb::object result =
      out != nullptr ? nb::borrow(out) : NewNumPyArray(kept->result_dtype, kept->result_dims);
  const void* from = PyArray_DATA(AsArray(x));
  void* to = PyArray_DATA(AsArray(result));
  RunWithoutGil(kept->bytes, [&] { kept->repeat(from, to); });
  return result.release().ptr();
}

PyObject* Call(PyObject* function, PyObject* const* args, size_t flagged_count,
               PyObject* names) try {
  const RawCall call{function, args, flagged_count, names};
  const CallSignature signature(call);
  if (signature.words().empty()) return CallBinding(call, nullptr);
  const size_t hash = signature.hash();
  Slot& slot = slots[hash % slots.size()];
  if (slot.kept != nullptr && std::ranges::equal(slot.kept->signature, signature.words()) &&
      slot.kept->repeat.IsCurrent()) {
    slot.sightings = 0;
    PyObject* out = signature.out();
    const bool apart = out == nullptr || slot.kept->repeat.AreApart(PyArray_DATA(AsArray(args[0])),
                                                                    PyArray_DATA(AsArray(out)));
    return apart ? RunKept(&slot, args[0], out) : CallBinding(call, nullptr);
  }
  if (std::exchange(slot.newcomer, hash) != hash) slot.sightings = 0;
  if (++slot.sightings < kSightingsBeforeKeeping) return CallBinding(call, nullptr);
  slot.sightings = 0;
  return CallAndKeep(call, signature, &slot);
} catch (...) {
  RaiseInPython(std::current_exception());
  return nullptr;
}

}  // namespace

void AllowRepeats(nb::handle function) {
  auto* entry = reinterpret_cast<vectorcallfunc*>(reinterpret_cast<std::byte*>(function.ptr()) +
                                                  Py_TYPE(function.ptr())->tp_vectorcall_offset);
  bindings.emplace_back(function.ptr(), std::exchange(*entry, Call));
}

void OfferRepeat(const Array& x, FunctionRef<std::optional<Repeat>()> make) {
  // The binding may have worked on a converted copy.
  if (request != nullptr && request->x_data == x.items().data) request->repeat = make();
}

}  // namespace phi::inline v1::python
