// The input is a pattern, a comma, the extents of the axes p and q, and those of the tensor.

#include <algorithm>

#include "phi/api/rearrange.h"
#include "test/fuzz/fuzzing.h"

namespace phi::test {

void Fuzz(std::string_view input) {
  const std::string_view text = input.substr(0, input.find(','));
  input.remove_prefix(std::min(text.size() + 1, input.size()));
  AxisExtents extents;
  for (const char* name : {"p", "q"}) {
    if (const int64_t extent = TakeExtent(&input); extent != 1) extents[name] = extent;
  }
  DDim dims;
  while (!input.empty()) dims.push_back(TakeExtent(&input));

  const RearrangeSpec spec = InferRearrange(dims, RearrangePattern(text), extents);
  const int64_t count = product(dims);
  Require(product(spec.out_dims) == count, "the result is as large as the input");
  if (count > kMostMovedElements) return;

  const DenseTensor x = Numbered(dims);
  DenseTensor out = Unrefused([&] { return Rearrange(x, text, extents); });
  std::sort(out.data<int32_t>(), out.data<int32_t>() + count);
  Require(SameDense(out.Resize(dims), x), "each element is moved once");
}

}  // namespace phi::test
