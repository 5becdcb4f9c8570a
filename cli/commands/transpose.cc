#include "phi/infermeta/transpose.h"

#include "cli/command.h"
#include "phi/io/npy.h"

namespace phi::inline v1::cli {
namespace {

void Run(const Arguments& args) {
  std::vector<int> perm = args.Ints("--perm");
  const DeviceContext& dev_ctx = args.Context();
  const NpyArray x = ReadNpy(args.Text("IN"));
  const DDim& dims = x.header.dims;
  if (!args.Has("--perm")) perm = ReversedAxes(dims.size());
  const NpyArray out({.type = x.header.type,
                      .dims = Permute(dims, CheckPermutation(perm, dims.size())),
                      .fortran_order = args.Text("--order") == "F"});
  TransposeItems(dev_ctx, x.items(), perm, out.items());
  WriteNpy(args.Text("OUT"), out);
}

const Command kCommand(
    "transpose", "Permute the axes of a .npy file",
    {{"IN", "", "A .npy file of any dtype", Parameter::kRequired},
     {"OUT", "", "The .npy file to write; it may be IN", Parameter::kRequired},
     {"--perm", "0,2,3,1", "The input axis of each output axis; reversed if left out"},
     {"--order", "", "The memory order of OUT; C if left out", Parameter::kOptional, {"C", "F"}},
     kBackendParameter},
    Run);

}  // namespace
}  // namespace phi::inline v1::cli
