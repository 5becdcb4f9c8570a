#include "phi/api/rearrange.h"

#include "cli/named_extents.h"
#include "phi/io/npy.h"

namespace phi::inline v1::cli {
namespace {

void Run(const Arguments& args) {
  const AxisExtents extents = NamedExtents(args, "EXTENT");
  const NpyArray x = ReadNpy(args.Text("IN"));
  const RearrangeSpec spec = PlanRearrange(x.header.dims, args.Text("PATTERN"), extents);
  const NpyArray out({.type = x.header.type, .dims = spec.out_dims});
  RearrangeItems(args.Context(), x.items(), spec, out.items());
  WriteNpy(args.Text("OUT"), out);
}

const Command kCommand("rearrange", "Split, permute and merge the axes of a .npy file by a pattern",
                       {{"IN", "", "A .npy file of any dtype", Parameter::kRequired},
                        {"OUT", "", "The .npy file to write; it may be IN", Parameter::kRequired},
                        {"PATTERN", "", "In einops' grammar, such as \"b (h p) w -> b h (w p)\"",
                         Parameter::kRequired},
                        {"EXTENT", "", "The extents of axes in the pattern, such as p=2",
                         Parameter::kRepeated},
                        kBackendParameter},
                       Run);

}  // namespace
}  // namespace phi::inline v1::cli
