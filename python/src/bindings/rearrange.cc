#include "phi/api/rearrange.h"

#include "python/src/support/array.h"
#include "python/src/support/layout_arguments.h"
#include "python/src/support/repeats.h"

namespace phi::inline v1::python {
namespace {

// Takes the keyword `name` out of `keywords`; null where it is absent.
nb::object Pop(const nb::kwargs& keywords, const char* name) {
  if (keywords.empty() || !keywords.contains(name)) return {};
  return keywords.attr("pop")(name);
}

// The arguments are matched here so that, given by position, they leave `x` free as an axis's name.
nb::object RearrangeArray(const nb::args& positional, const nb::kwargs& keywords) {
  const nb::object x_object = positional.empty() ? Pop(keywords, "x") : positional[0];
  const nb::object pattern = positional.size() > 1 ? positional[1] : Pop(keywords, "pattern");
  PADDLE_ENFORCE(x_object.is_valid() && pattern.is_valid() && positional.size() <= 2,
                 errors::InvalidType("rearrange takes x and pattern, and the rest by keyword"));
  const nb::object out = Pop(keywords, "out");

  const Array x(x_object, "x", Use::kMove);
  const RearrangeSpec spec =
      PlanRearrange(x.dims(), ToUtf8(pattern, "pattern"), ToExtents(keywords));
  const DeviceContext& dev_ctx = x.Context();
  const Array result = x.Result(spec.out_dims, out);
  RunWithoutGil(x.nbytes(), [&] { RearrangeItems(dev_ctx, x.items(), spec, result.items()); });
  OfferRepeat(x, [&] { return Repeat::OfRearrange(dev_ctx, x.items(), spec, result.items()); });
  return result.Finish();
}

const Binding kBinding([](nb::module_& module) {
  module.def("rearrange", RearrangeArray,
             nb::sig("def rearrange(x: ArrayT, pattern: str, *, out: ArrayT | None = None, "
                     "**extents: int) -> ArrayT"),
             "Splits, permutes and merges axes by a pattern in einops' grammar, as one move.\n\n"
             "rearrange(x, 'b (h p) w -> b h (w p)', p=2). The result is always a dense copy, or "
             "`out`.");
  AllowRepeats(module.attr("rearrange"));
});

}  // namespace
}  // namespace phi::inline v1::python
