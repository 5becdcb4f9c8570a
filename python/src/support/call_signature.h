#pragma once

#include <array>
#include <span>
#include <vector>

#include "python/src/support/binding.h"

namespace phi::inline v1::python {

// A call as Python's vectorcall protocol passes it.
struct RawCall {
  PyObject* function;
  PyObject* const* args;
  size_t flagged_count;
  PyObject* names;  // Of the last `args`, or null.
};

// All that decides what a call does, but for the addresses and values of two NumPy arrays: the
// first argument, and `out`. The other arguments count by identity, so they must be immutable, or
// lists of what is.
class CallSignature {
 public:
  explicit CallSignature(const RawCall& call);

  // An identity is unique only while someone holds its object.
  static std::vector<nb::object> IdentifiedObjects(const RawCall& call);

  // Empty where an argument is of another kind, or there are too many.
  std::span<const uintptr_t> words() const { return {words_.data(), size_}; }
  size_t hash() const { return hash_; }
  PyObject* out() const { return out_; }  // Null where the result is new.

 private:
  using Words = std::array<uintptr_t, 128>;

  size_t size_ = 0;
  size_t hash_;
  PyObject* out_ = nullptr;
  Words words_;
};

}  // namespace phi::inline v1::python
