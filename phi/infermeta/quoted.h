#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace phi::inline v1 {

// A user's text for an error message, which stays one line: control characters become spaces.
inline std::string Quoted(std::string_view text) {
  std::string quoted = '\'' + std::string(text) + '\'';
  std::ranges::replace_if(quoted, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return quoted;
}

}  // namespace phi::inline v1
