#include "phi/infermeta/rearrange.h"

#include <algorithm>

#include "phi/core/integer_math.h"
#include "phi/infermeta/quoted.h"

namespace phi::inline v1 {
namespace {

using Group = RearrangePattern::Group;

// One named axis of the left side, or one of the axes that the ellipsis stands for.
struct Part {
  std::string_view name;
  int64_t extent;
  int owner;
  int split_axis = -1;  // Its place in RearrangeSpec::x, if it has one.
};

// Splits the input's axis `owner`, and works out the one extent in the group that is not given.
void SplitGroup(const RearrangePattern& pattern, const Group& group, const AxisExtents& extents,
                int owner, int64_t extent, std::vector<Part>* parts) {
  int64_t known = 1;
  int unknown = -1;
  for (const RearrangePattern::Axis& axis : group.axes) {
    const auto given = extents.find(axis.name);
    if (given != extents.end()) {
      if (given->second < 0) {
        pattern.Fail(axis.place, Format("%s=%d is negative", axis.name, given->second));
      }
      known = CheckedMul(known, given->second, "rearrange: the product of a group's extents");
    } else if (unknown >= 0) {
      pattern.Fail(axis.place, Format("cannot split extent %d: give '%s' or '%s' an extent", extent,
                                      (*parts)[unknown].name, axis.name));
    } else {
      unknown = static_cast<int>(parts->size());
    }
    parts->push_back({axis.name, given != extents.end() ? given->second : 0, owner});
  }
  if (unknown < 0) {
    if (known == extent) return;
    pattern.Fail(group.place, Format("axis %d has extent %d, not %d", owner, extent, known));
  }
  if (known == 0 || extent % known != 0) {
    pattern.Fail(group.place,
                 Format("axis %d has extent %d, which %d does not divide", owner, extent, known));
  }
  (*parts)[unknown].extent = extent / known;
}

std::vector<Part> SplitInput(const RearrangePattern& pattern, const AxisExtents& extents,
                             const DDim& dims) {
  const bool has_ellipsis = std::ranges::any_of(pattern.left(), &Group::is_bare_ellipsis);
  const int64_t named = std::ssize(pattern.left()) - has_ellipsis;
  if (has_ellipsis ? dims.size() < named : dims.size() != named) {
    pattern.Fail(0, Format("the left side has %s%d axes, but x has %d: %s",
                           has_ellipsis ? "at least " : "", named, dims.size(), dims));
  }
  std::vector<Part> parts;
  parts.reserve(16);
  int owner = 0;
  for (const Group& group : pattern.left()) {
    if (!group.is_bare_ellipsis()) {
      SplitGroup(pattern, group, extents, owner, dims[owner], &parts);
      ++owner;
      continue;
    }
    for (int64_t left = dims.size() - named; left > 0; --left, ++owner) {
      parts.push_back({kEllipsis, dims[owner], owner});
    }
  }
  for (const auto& [name, extent] : extents) {
    if (name == kEllipsis || !std::ranges::contains(parts, name, &Part::name)) {
      pattern.Fail(0,
                   Format("no axis is named %s, which is given extent %d", Quoted(name), extent));
    }
  }
  return parts;
}

}  // namespace

DDim SplitShape::Strides(const DDim& strides) const {
  DDim split = dims;
  for (int part = dims.size() - 1; part >= 0; --part) {
    const bool innermost = part + 1 == dims.size() || owners[part + 1] != owners[part];
    split[part] = innermost ? strides[owners[part]] : split[part + 1] * dims[part + 1];
  }
  return split;
}

RearrangeSpec InferRearrange(const DDim& x_dims, const RearrangePattern& pattern,
                             const AxisExtents& extents) {
  const bool is_empty = product(x_dims) == 0;
  std::vector<Part> parts = SplitInput(pattern, extents, x_dims);
  RearrangeSpec spec;
  for (Part& part : parts) {
    if (part.extent == 1 || is_empty) continue;
    part.split_axis = spec.x.dims.size();
    spec.x.dims.push_back(part.extent);
    spec.x.owners.push_back(part.owner);
  }

  DDim& dims = spec.out_dims;
  spec.perm.reserve(spec.x.dims.size());
  for (const Group& group : pattern.right()) {
    if (!group.is_bare_ellipsis()) dims.push_back(1);
    for (const RearrangePattern::Axis& axis : group.axes) {
      for (const Part& part : parts) {
        if (part.name != axis.name) continue;
        if (group.is_bare_ellipsis()) dims.push_back(1);
        dims.back() = CheckedMul(dims.back(), part.extent, "rearrange: an extent of the result");
        if (part.split_axis < 0) continue;
        spec.perm.push_back(part.split_axis);
        spec.out.dims.push_back(part.extent);
        spec.out.owners.push_back(dims.size() - 1);
      }
    }
  }
  return spec;
}

}  // namespace phi::inline v1
