#pragma once

#include <map>
#include <string>
#include <string_view>

#include "python/src/support/arguments.h"

// The arguments that transform and rearrange share.
namespace phi::inline v1::python {

// The text of a str. It lasts as long as the object.
inline std::string_view ToUtf8(nb::handle text, const char* name) {
  PADDLE_ENFORCE(
      PyUnicode_Check(text.ptr()),
      errors::InvalidType("%s must be a str, not a %s", name, Py_TYPE(text.ptr())->tp_name));
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) nb::raise_python_error();
  return {bytes, static_cast<size_t>(size)};
}

// A mapping from the names of axes to their extents.
inline std::map<std::string, int64_t> ToExtents(nb::handle mapping) {
  const bool is_dict = PyDict_Check(mapping.ptr());
  PADDLE_ENFORCE(is_dict || nb::hasattr(mapping, "keys"),
                 errors::InvalidType("extents must be a dict, such as {'C': 3}, not a %s",
                                     Py_TYPE(mapping.ptr())->tp_name));
  const nb::dict entries;  // A copy, which no __index__ can change under the loop.
  if (PyDict_Update(entries.ptr(), mapping.ptr()) != 0) nb::raise_python_error();
  std::map<std::string, int64_t> extents;
  for (const auto [key, value] : entries) {
    const std::string name(ToUtf8(key, "the name of an axis"));
    extents[name] = ToInt(value, name.c_str());
  }
  return extents;
}

}  // namespace phi::inline v1::python
