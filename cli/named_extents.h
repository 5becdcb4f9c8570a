#pragma once

#include "cli/command.h"

namespace phi::inline v1::cli {

// The values of a repeated parameter of the form p=2.
inline std::map<std::string, int64_t> NamedExtents(const Arguments& args, const std::string& name) {
  std::map<std::string, int64_t> extents;
  for (const std::string& word : args.All(name)) {
    const size_t equals = word.find('=');
    PADDLE_ENFORCE(equals != 0 && equals != std::string::npos,
                   UsageError("'%s' is not an axis and its extent, such as C=3", word));
    const std::string axis = word.substr(0, equals);
    const bool is_new = extents.emplace(axis, ParseInt(word.substr(equals + 1), axis)).second;
    PADDLE_ENFORCE(is_new, UsageError("the extent of %s is given twice", axis));
  }
  return extents;
}

}  // namespace phi::inline v1::cli
