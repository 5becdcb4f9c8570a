#include "phi/infermeta/rearrange_pattern.h"

#include <algorithm>

#include "phi/core/enforce.h"
#include "phi/infermeta/quoted.h"

namespace phi::inline v1 {
namespace {

constexpr std::string_view kArrow = "->";
constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::string_view kEllipsisCharacter = "\xE2\x80\xA6";

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// Names may be in any script, so every byte beyond ASCII counts as a letter.
bool IsWordByte(unsigned char c) {
  return IsDigit(static_cast<char>(c)) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' ||
         c == '.' || c >= 0x80;
}

// How many times `name` stands in `side` before `place`.
int64_t CountBefore(const RearrangePattern::Side& side, const std::string& name, size_t place) {
  int64_t count = 0;
  for (const RearrangePattern::Group& group : side) {
    count += std::ranges::count_if(group.axes, [&](const RearrangePattern::Axis& axis) {
      return axis.place < place && axis.name == name;
    });
  }
  return count;
}

}  // namespace

RearrangePattern::RearrangePattern(std::string_view text) {
  PADDLE_ENFORCE_LE(text.size(), kMaxPatternLength,
                    errors::InvalidArgument("rearrange: a pattern has at most %d bytes, not %d",
                                            kMaxPatternLength, text.size()));
  text_ = text;
  const size_t arrow = text.find(kArrow);
  if (arrow == std::string_view::npos) Fail(text.size(), "expected '->' between the two sides");
  left_ = ReadSide(0, arrow);
  right_ = ReadSide(arrow + kArrow.size(), text.size());
  CheckEachOnceIn(left_, right_, "left");
  CheckEachOnceIn(right_, left_, "right");
  for (const Group& group : left_) {
    for (const Axis& axis : group.axes) {
      if (group.in_parentheses && axis.name == kEllipsis) {
        Fail(axis.place, "'...' cannot be in parentheses on the left");
      }
    }
  }
}

void RearrangePattern::Fail(size_t place, const std::string& cause) const {
  const auto starts_character = [](unsigned char c) { return (c & 0xC0) != 0x80; };
  const int64_t column = 1 + std::ranges::count_if(text_.substr(0, place), starts_character);
  throw errors::InvalidArgument("rearrange: pattern %s, column %d: %s", Quoted(text_), column,
                                cause);
}

RearrangePattern::Side RearrangePattern::ReadSide(size_t begin, size_t end) const {
  Side side;
  bool open = false;
  for (size_t next = begin; next < end;) {
    const size_t place = next++;
    const char c = text_[place];
    if (c == '(') {
      if (open) Fail(place, "parentheses do not nest");
      side.push_back({{}, place, true});
      open = true;
    } else if (c == ')') {
      if (!open) Fail(place, "')' closes nothing");
      open = false;
    } else if (IsWordByte(c)) {
      while (next < end && IsWordByte(text_[next])) ++next;
      Axis axis{text_.substr(place, next - place), place};
      if (axis.name == kEllipsisCharacter) axis.name = kEllipsis;
      if (!open) side.push_back({{}, place, false});
      if (axis.name == "1") continue;
      CheckName(axis);
      side.back().axes.push_back(std::move(axis));
    } else if (!kSpaces.contains(c)) {
      Fail(place, text_.compare(place, kArrow.size(), kArrow) == 0
                      ? "a pattern has only one '->'"
                      : "unexpected character " + Quoted({&c, 1}));
    }
  }
  if (open) Fail(side.back().place, "'(' is never closed");
  return side;
}

void RearrangePattern::CheckName(const Axis& axis) const {
  const std::string& name = axis.name;
  if (name == kEllipsis) return;
  if (std::ranges::all_of(name, IsDigit)) {
    Fail(axis.place, Format("the only number that can be an axis is 1; give %s a name", name));
  }
  if (name.contains('.')) {
    Fail(axis.place, Format("'%s' is no name, and an ellipsis is three dots alone", name));
  }
  if (IsDigit(name.front()) || name.front() == '_' || name.back() == '_') {
    Fail(axis.place,
         Format("'%s' is no name: names start with a letter and do not end in '_'", name));
  }
}

void RearrangePattern::CheckEachOnceIn(const Side& side, const Side& other,
                                       const char* side_name) const {
  for (const Group& group : side) {
    for (const Axis& axis : group.axes) {
      if (CountBefore(side, axis.name, axis.place) > 0) {
        Fail(axis.place, Format("'%s' is repeated on the %s", axis.name, side_name));
      }
      if (CountBefore(other, axis.name, text_.size()) == 0) {
        Fail(axis.place, Format("'%s' is only on the %s", axis.name, side_name));
      }
    }
  }
}

}  // namespace phi::inline v1
