#pragma once

#include <optional>

#include "phi/api/rearrange.h"
#include "phi/infermeta/transform.h"
#include "phi/kernels/cpu/move/run_move.h"

namespace phi::inline v1 {

// A call that has succeeded, ready to be made again with no checks and no look-ups, on items that
// differ only in their addresses and values. The context must outlive it.
class PHI_API Repeat {
 public:
  // Each takes the arguments of the function for Items. There is no repeat of an empty call, or of
  // one that the library's own CPU kernel did not serve.
  static std::optional<Repeat> OfTranspose(const DeviceContext& dev_ctx, const Items& x,
                                           std::span<const int> perm, const Items& out);
  static std::optional<Repeat> OfRearrange(const DeviceContext& dev_ctx, const Items& x,
                                           const RearrangeSpec& spec, const Items& out);
  static std::optional<Repeat> OfTransform(const DeviceContext& dev_ctx, const Items& x,
                                           const TransformOptions& options, const Items& out);

  // False once a kernel has been registered, which might replace the one that is repeated.
  bool IsCurrent() const;
  bool AreApart(const void* x, const void* out) const { return !Overlap(read_, x, written_, out); }

  // The two must be apart.
  void operator()(const void* x, void* out) const { call_(*dev_ctx_, x, out); }

 private:
  Repeat(const DeviceContext& dev_ctx, const Items& x, const Items& out, int64_t generation,
         cpu::KeptCall call);

  const CPUContext* dev_ctx_;
  ByteRange read_;
  ByteRange written_;
  int64_t generation_;
  cpu::KeptCall call_;
};

}  // namespace phi::inline v1
