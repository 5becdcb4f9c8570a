#include "phi/io/python_literal.h"

#include <algorithm>
#include <charconv>

#include "phi/core/enforce.h"

namespace phi::inline v1 {
namespace {

constexpr int kMaxDepth = 200;

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  PythonLiteral Whole() {
    PythonLiteral value = Value(0);
    SkipSpace();
    Expect(position_ == text_.size(), "its end");
    return value;
  }

 private:
  PythonLiteral Value(int depth) {
    Expect(depth < kMaxDepth, "less nesting");
    SkipSpace();
    const size_t start = position_;
    PythonLiteral value;
    if (Take('(')) {
      value = Sequence(PythonLiteral::kTuple, ')', depth);
    } else if (Take('[')) {
      value = Sequence(PythonLiteral::kList, ']', depth);
    } else if (Take('{')) {
      value = Sequence(PythonLiteral::kDict, '}', depth);
    } else if (Take('u') || Peek() == '\'' || Peek() == '"') {  // Python 2 wrote u'' and 1L.
      value = String();
    } else if (Peek() == 'T' || Peek() == 'F') {
      value.text = Peek() == 'T' ? "True" : "False";
      Expect(text_.substr(position_).starts_with(value.text), "a value");
      position_ += value.text.size();
    } else {
      value = Integer();
    }
    value.source = text_.substr(start, position_ - start);
    return value;
  }

  PythonLiteral Sequence(PythonLiteral::Kind kind, char close, int depth) {
    PythonLiteral value;
    value.kind = kind;
    while (!Take(close)) {
      value.items.push_back(Value(depth + 1));
      if (kind == PythonLiteral::kDict) {
        Expect(Take(':'), "a colon");
        value.items.push_back(Value(depth + 1));
      }
      Expect(Take(',') || Peek() == close, "a comma");
    }
    return value;
  }

  PythonLiteral String() {
    const char quote = Peek();
    Expect(Take('\'') || Take('"'), "a string");
    const size_t start = position_;
    while (position_ < text_.size() && Peek() != quote) position_ += Peek() == '\\' ? 2 : 1;
    Expect(position_ < text_.size(), "a closing quote");
    PythonLiteral value;
    value.kind = PythonLiteral::kString;
    value.text = text_.substr(start, position_++ - start);
    return value;
  }

  PythonLiteral Integer() {
    PythonLiteral value;
    value.kind = PythonLiteral::kInteger;
    const auto [end, error] =
        std::from_chars(text_.data() + position_, text_.data() + text_.size(), value.integer);
    Expect(error == std::errc(), "a value, or an integer of 64 bits");
    position_ = end - text_.data();
    if (Peek() == 'L') ++position_;
    return value;
  }

  char Peek() const { return position_ < text_.size() ? text_[position_] : '\0'; }
  void SkipSpace() {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
  }
  bool Take(char wanted) {
    SkipSpace();
    if (Peek() != wanted) return false;
    ++position_;
    return true;
  }
  void Expect(bool found, const char* what) const {
    PADDLE_ENFORCE(found, errors::InvalidArgument("expected %s at byte %d", what, position_));
  }

  std::string_view text_;
  size_t position_ = 0;
};

}  // namespace

PythonLiteral ParsePythonLiteral(std::string_view text) { return Parser(text).Whole(); }

}  // namespace phi::inline v1
