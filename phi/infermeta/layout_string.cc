#include "phi/infermeta/layout_string.h"

#include <algorithm>

#include "phi/infermeta/quoted.h"

namespace phi::inline v1 {
namespace {

// <cctype> would follow the locale.
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
char ToUpper(char c) { return IsLower(c) ? static_cast<char>(c - 'a' + 'A') : c; }
char ToLower(char c) { return IsUpper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

class AxisReader {
 public:
  explicit AxisReader(std::string_view text)
      : text_(text), any_case_(std::ranges::none_of(text, IsDigit)) {}

  bool done() const { return next_ == text_.size(); }

  LayoutAxis Read() {
    start_ = next_;
    if (IsDigit(Peek())) {
      const int32_t block = ReadBlockSize();
      if (!IsLower(Peek())) Fail("a block's size needs a lower-case letter after it, as in NCHW4c");
      return {ToUpper(text_[next_++]), block};
    }
    const char letter = text_[next_++];
    if (IsUpper(letter) || (IsLower(letter) && any_case_)) return {ToUpper(letter), 0};
    if (!IsLower(letter)) Fail("expected an axis letter");
    // MIOpen writes its one block the other way round, at the end.
    if (done() || !std::ranges::all_of(text_.substr(next_), IsDigit)) {
      Fail("axes are upper-case and blocks are a size and a lower-case letter, as in NCHW4c");
    }
    return {ToUpper(letter), ReadBlockSize()};
  }

  [[noreturn]] void Fail(const std::string& cause) const {
    throw errors::InvalidArgument("layout %s, column %d: %s", Quoted(text_), start_ + 1, cause);
  }

 private:
  char Peek() const { return done() ? '\0' : text_[next_]; }

  int32_t ReadBlockSize() {
    int32_t size = 0;
    while (IsDigit(Peek()) && size <= kMaxBlockSize) size = size * 10 + (text_[next_++] - '0');
    if (size < 1 || size > kMaxBlockSize) {
      Fail(Format("a block holds 1 to %d elements", kMaxBlockSize));
    }
    return size;
  }

  std::string_view text_;
  bool any_case_;
  size_t start_ = 0;
  size_t next_ = 0;
};

}  // namespace

LayoutString::LayoutString(std::string_view text) {
  PADDLE_ENFORCE_LE(text.size(), kMaxLayoutLength,
                    errors::InvalidArgument("a layout has at most %d characters, not %d",
                                            kMaxLayoutLength, text.size()));
  if (std::ranges::equal(text, std::string_view("NCHW_VECT_C"), {}, ToUpper)) text = "NCHW4c";
  for (AxisReader reader(text); !reader.done();) {
    const LayoutAxis axis = reader.Read();
    if (axes_.size() == kMaxRank) reader.Fail(Format("a tensor has at most %d axes", kMaxRank));
    axes_.push_back(axis);
    if (axis.block == 0) {
      if (Has(axis.letter)) reader.Fail(Format("axis %s is repeated", axis.letter));
      letters_ |= 1U << (axis.letter - 'A');
    } else if (BlockSize(axis.letter) > kMaxBlockSize) {
      reader.Fail(Format("the blocks of %s hold over %d elements", axis.letter, kMaxBlockSize));
    }
  }
  for (const LayoutAxis& axis : axes_) {
    PADDLE_ENFORCE(Has(axis.letter),
                   errors::InvalidArgument("layout %s has a block of %s, but no axis %s",
                                           Quoted(text), axis.letter, axis.letter));
  }
}

int64_t LayoutString::BlockSize(char letter) const {
  int64_t size = 1;
  for (const LayoutAxis& axis : axes_) {
    if (axis.letter == letter && axis.block != 0) size *= axis.block;
  }
  return size;
}

std::ostream& operator<<(std::ostream& os, const LayoutString& layout) {
  for (const LayoutAxis& axis : layout.axes()) {
    if (axis.block != 0) os << axis.block;
    os << (axis.block != 0 ? ToLower(axis.letter) : axis.letter);
  }
  return os;
}

}  // namespace phi::inline v1
