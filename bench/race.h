#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace phi::inline v1::bench {

// A feature's C++ benchmark is one file, NAME_bench.cc, which calls this from a static initialiser.
//
// `name` is "feature/case". `./dev bench` sets the contestant "phi" against the fastest of the
// others, and against "copy", the limit. `plan` runs only if the case is selected, and returns the
// call to time, or an empty function where the contestant cannot run the case.
void AddContestant(const std::string& name, const std::string& contestant, int64_t bytes,
                   std::function<std::function<void()>()> plan);

}  // namespace phi::inline v1::bench
