#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "phi/core/errors.h"

namespace phi::inline v1 {

inline constexpr size_t kMaxPatternLength = 4096;
inline constexpr std::string_view kEllipsis = "...";

// A pattern in einops' grammar, such as "b (h p) ... -> b h (... p)". The two sides are known to
// name the same axes, once each.
class PHI_API RearrangePattern {
 public:
  // `place` counts bytes from the start of the pattern.
  struct Axis {
    std::string name;  // kEllipsis stands for all the axes that have none.
    size_t place;
  };
  // One axis of a tensor: a name, a group in parentheses, or with no names an extent of 1.
  // A bare ellipsis is as many axes as it stands for.
  struct Group {
    bool is_bare_ellipsis() const {
      return !in_parentheses && !axes.empty() && axes[0].name == kEllipsis;
    }

    std::vector<Axis> axes;
    size_t place;
    bool in_parentheses;
  };
  using Side = std::vector<Group>;

  // Throws InvalidArgument with the place of the fault.
  explicit RearrangePattern(std::string_view text);

  const Side& left() const { return left_; }
  const Side& right() const { return right_; }

  // Throws InvalidArgument, pointing at `place`.
  [[noreturn]] void Fail(size_t place, const std::string& cause) const;

 private:
  Side ReadSide(size_t begin, size_t end) const;
  void CheckName(const Axis& axis) const;
  void CheckEachOnceIn(const Side& side, const Side& other, const char* side_name) const;

  std::string text_;
  Side left_;
  Side right_;
};

}  // namespace phi::inline v1
