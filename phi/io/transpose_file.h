#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "phi/backends/cpu/cpu_context.h"

namespace phi::inline v1 {

struct TransposeFileOptions {
  std::optional<std::vector<int>> perm = {};  // Left out, the axes are reversed.
  bool fortran_order = false;                 // Of the output.
  // The most bytes of memory that the call adds to the process. Left out, DefaultMemoryCap().
  std::optional<int64_t> max_memory = {};
  // Called now and then on the caller's thread, with the share of the work that is done; last with
  // 1, before the output takes its name. An exception from it cancels the job.
  std::function<void(double)> progress = {};
};

// Transposes a .npy file of any size and dtype, reading and writing each byte once. `dst` may be
// `src`. Whatever is at `dst` stays untouched unless the call succeeds.
PHI_API void TransposeFile(const std::string& src, const std::string& dst,
                           const TransposeFileOptions& options = {});

// Transposes the tiles on the context's back end: the CPU's or oneDNN's.
PHI_API void TransposeFile(const CPUContext& dev_ctx, const std::string& src,
                           const std::string& dst, const TransposeFileOptions& options);

}  // namespace phi::inline v1
