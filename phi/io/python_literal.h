#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace phi::inline v1 {

// A value in the part of Python's syntax that .npy headers use. It points into the parsed text.
struct PythonLiteral {
  enum Kind { kString, kInteger, kName, kTuple, kList, kDict };

  Kind kind = kName;
  std::string_view source;  // As written.
  std::string_view text;    // A name, or a string between its quotes with its escapes unread.
  int64_t integer = 0;
  std::vector<PythonLiteral> items;  // Of a dict: key, value, key, value, ...
};

// Throws InvalidArgument unless `text` is one literal.
PythonLiteral ParsePythonLiteral(std::string_view text);

}  // namespace phi::inline v1
