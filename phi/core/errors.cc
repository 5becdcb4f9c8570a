#include "phi/core/errors.h"

#include <sstream>

namespace phi::inline v1::detail {

std::string Format(std::string_view format, std::initializer_list<Printable> args) {
  std::ostringstream text;
  const Printable* next = args.begin();
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] == '%' && format.substr(i + 1).starts_with('%')) {
      text << format[++i];
    } else if (format[i] == '%' && next != args.end()) {
      i = format.find_first_not_of("0123456789.-+hlz", i + 1);
      next->print(text, next->value);
      ++next;
      if (i == std::string_view::npos) break;
    } else {
      text << format[i];
    }
  }
  return text.str();
}

}  // namespace phi::inline v1::detail
