#include <iostream>

#include "cli/command.h"
#include "phi/api/transpose.h"
#include "phi/infermeta/transpose.h"
#include "phi/io/npy_header.h"

namespace phi::inline v1::cli {
namespace {

NpyHeader Subject(const Arguments& args) {
  PADDLE_ENFORCE_NE(args.Has("IN"), args.Has("--shape"),
                    UsageError("give a .npy file or a shape, as in: explain --shape 8,3,224,224 "
                               "--perm 0,2,3,1 --dtype float32"));
  PADDLE_ENFORCE(!args.Has("IN") || !args.Has("--dtype"),
                 UsageError("--dtype goes with --shape; a file has its own"));
  if (args.Has("IN")) return ReadNpyHeader(InputFile(args.Text("IN")));
  return {.type = NpyType::Of(args.Has("--dtype") ? args.DType("--dtype") : DataType::FLOAT32),
          .dims = args.Extents("--shape")};
}

void Run(const Arguments& args) {
  NpyHeader header = Subject(args);
  const int rank = header.dims.size();
  Permutation perm =
      CheckPermutation(args.Has("--perm") ? args.Ints("--perm") : ReversedAxes(rank), rank);
  if (header.fortran_order) {
    std::cout << "The file is in Fortran order, so its axes are listed last first.\n";
    std::ranges::reverse(header.dims);
    for (int& axis : perm) axis = rank - 1 - axis;
  }
  const std::string text =
      ExplainTranspose(header.dims, {perm.begin(), perm.end()}, header.type.item_size);
  std::cout << text << (text.ends_with('\n') ? "" : "\n");
}

const Command kCommand(
    "explain", "Show how the CPU would transpose a file or a shape",
    {{"IN", "", "A .npy file, of which only the header is read"},
     {"--shape", "8,3,224,224", "The extents of a dense tensor"},
     {"--perm", "0,2,3,1", "The input axis of each output axis; reversed if left out"},
     {"--dtype", "NAME", "The dtype that goes with --shape; float32 if left out"}},
    Run);

}  // namespace
}  // namespace phi::inline v1::cli
