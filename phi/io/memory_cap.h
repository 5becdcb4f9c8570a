#pragma once

#include <cstdint>
#include <string_view>

#include "phi/core/export.h"

namespace phi::inline v1 {

// "4096", "512M", "1.5GiB". As for GNU's tools, K and KiB are 1024 bytes, and KB is 1000.
PHI_API int64_t ParseByteSize(std::string_view text);

// A quarter of the memory of the machine, or of its container if that has less; at most 1 GiB.
PHI_API int64_t DefaultMemoryCap();

}  // namespace phi::inline v1
