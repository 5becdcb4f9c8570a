// The input is two layouts and the extents of the first, apart by commas.

#include "phi/api/transform.h"
#include "test/fuzz/fuzzing.h"

namespace phi::test {
namespace {

std::string TakeLayout(std::string_view* input) {
  std::string text(input->substr(0, input->find(',')));
  input->remove_prefix(std::min(text.size() + 1, input->size()));
  const LayoutString layout(text);
  Require(Unrefused([&] { return LayoutString(Format("%s", layout)); }).axes() == layout.axes(),
          "the canonical spelling means the same");
  return text;
}

}  // namespace

void Fuzz(std::string_view input) {
  const TransformOptions options{.src = TakeLayout(&input), .dst = TakeLayout(&input)};
  DDim dims;
  for (const LayoutString src(options.src); const LayoutAxis& axis : src.axes()) {
    dims.push_back(axis.block != 0 ? axis.block : TakeExtent(&input));
  }
  DenseTensor x(DataType::INT32, dims);
  DenseTensor out;
  MetaTensor out_meta(&out);
  const TransformSpec spec = TransformInferMeta(MetaTensor(&x), options, &out_meta);
  if (out.numel() > kMostMovedElements) return;

  x = Numbered(dims);
  TransformOptions back{.src = options.dst, .dst = options.src};
  for (const LayoutAxis& axis : spec.src.axes()) {
    back.extents[{axis.letter}] = spec.ExtentOf(axis.letter);
  }
  Require(SameDense(Unrefused([&] { return Transform(Transform(x, options), back); }), x),
          "there and back changes nothing");
}

}  // namespace phi::test
