#include "cli/named_extents.h"
#include "phi/api/transform_items.h"
#include "phi/io/npy.h"

namespace phi::inline v1::cli {
namespace {

TransformOptions ReadOptions(const Arguments& args) {
  TransformOptions options{.src = args.Text("--from"),
                           .dst = args.Text("--to"),
                           .dtype = args.DType("--dtype"),
                           .channel_order = args.Ints("--channel-order"),
                           .extents = NamedExtents(args, "--extent")};
  if (args.Has("--alpha")) options.alpha = args.Numbers("--alpha");
  if (args.Has("--shift")) options.shift = args.Numbers("--shift");
  return options;
}

void Run(const Arguments& args) {
  const TransformOptions options = ReadOptions(args);
  const auto write = [&](const Items& x, const NpyType& type) {
    const NpyArray out({.type = type, .dims = TransformedDims(x, options)});
    TransformItems(args.Context(), x, options, out.items());
    WriteNpy(args.Text("OUT"), out);
  };
  // Items that only move keep their dtype as it was written, whatever it is.
  if (!NeedsNumbers(DataType::UNDEFINED, options)) {
    const NpyArray x = ReadNpy(args.Text("IN"));
    return write(x.items(), x.header.type);
  }
  const DenseTensor x = ReadNpyTensor(args.Text("IN"));
  write(Items::Of(x), NpyType::Of(args.Has("--dtype") ? options.dtype : x.dtype()));
}

const Command kCommand(
    "transform", "Change the layout of a .npy file, and cast and scale it",
    {{"IN", "", "A .npy file", Parameter::kRequired},
     {"OUT", "", "The .npy file to write; it may be IN", Parameter::kRequired},
     {"--from", "NHWC", "The layout of IN", Parameter::kRequired},
     {"--to", "NCHW4c", "The layout of OUT", Parameter::kRequired},
     {"--dtype", "float32", "The dtype of OUT; that of IN if left out"},
     {"--alpha", "A[,A...]", "Multiply by one number, or one for each channel of OUT"},
     {"--shift", "S[,S...]", "Then add one number, or one for each channel of OUT"},
     {"--channel-order", "2,1,0", "The channel of IN for each channel of OUT"},
     {"--extent", "C=3", "The true extent of an axis that IN blocks", Parameter::kRepeated},
     kBackendParameter},
    Run);

}  // namespace
}  // namespace phi::inline v1::cli
