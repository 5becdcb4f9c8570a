#include "phi/io/memory_cap.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <fstream>
#include <string>

#include "phi/core/enforce.h"

namespace phi::inline v1 {
namespace {

// The bytes in a unit, or 0 if there is no such unit.
double UnitBytes(std::string unit) {
  for (char& c : unit) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  unit.erase(0, unit.find_first_not_of(' '));
  if (unit.empty() || unit == "B") return 1;
  const size_t prefix = std::string_view("KMGT").find(unit.front());
  const std::string rest = unit.substr(1);
  if (prefix == std::string_view::npos || !(rest.empty() || rest == "IB" || rest == "B")) return 0;
  return std::pow(rest == "B" ? 1000 : 1024, prefix + 1);
}

}  // namespace

int64_t ParseByteSize(std::string_view text) {
  double number = 0;
  const char* const unit = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const double bytes = number * UnitBytes(std::string(text.substr(unit - text.data())));
  PADDLE_ENFORCE(bytes >= 1 && bytes < 0x1p63,
                 errors::InvalidArgument("'%s' is not a size such as 512M or 2G", text));
  return static_cast<int64_t>(bytes);
}

int64_t DefaultMemoryCap() {
  // More would lengthen the runs by its square root only, and take from the page cache.
  constexpr int64_t kEnough = int64_t{1} << 30;
  int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (int64_t limit = 0; std::ifstream(path) >> limit) memory = std::min(memory, limit);
  }
  return std::min(memory / 4, kEnough);
}

}  // namespace phi::inline v1
