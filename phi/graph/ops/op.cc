#include "phi/graph/ops/op.h"

#include <algorithm>

namespace phi::inline v1::graph {
namespace {

template <typename To, typename From>
std::vector<To> Elements(const DenseTensor& tensor) {
  return {tensor.data<From>(), tensor.data<From>() + tensor.numel()};
}

const DenseTensor& TensorOf(const Value& value) {
  PADDLE_ENFORCE_NOT_NULL(value.constant,
                          errors::Unimplemented("'%s' must be a constant", value.name));
  return *value.constant;
}

}  // namespace

bool Op::HasOutput(int index) const {
  return index < std::ssize(node_.outputs) && node_.outputs[index] != kNoValue;
}

const Value& Op::input(int index) const {
  PADDLE_ENFORCE(HasInput(index), errors::InvalidArgument("input %d is missing", index));
  return graph_.values[node_.inputs[index]];
}

template <typename T>
T Op::Get(std::string_view name, std::optional<T> fallback) const {
  const auto found = node_.attributes.find(name);
  if (found == node_.attributes.end()) {
    PADDLE_ENFORCE(fallback, errors::InvalidArgument("attribute '%s' is missing", name));
    return *std::move(fallback);
  }
  const T* value = std::get_if<T>(&found->second);
  PADDLE_ENFORCE_NOT_NULL(value,
                          errors::InvalidArgument("attribute '%s' has the wrong type", name));
  return *value;
}

int64_t Op::Int(std::string_view name, std::optional<int64_t> fallback) const {
  return Get(name, fallback);
}

float Op::Float(std::string_view name, std::optional<float> fallback) const {
  return Get(name, fallback);
}

std::string Op::String(std::string_view name, std::optional<std::string> fallback) const {
  return Get(name, std::move(fallback));
}

Dims Op::Ints(std::string_view name, std::optional<Dims> fallback) const {
  return Get(name, std::move(fallback));
}

std::vector<float> Op::Floats(std::string_view name) const {
  return Get<std::vector<float>>(name, {});
}

Constant Op::Tensor(std::string_view name) const { return Get<Constant>(name, {}); }

Dims Op::InputInts(int index) const {
  const DenseTensor& tensor = TensorOf(input(index));
  if (tensor.dtype() == DataType::INT32) return Elements<int64_t, int32_t>(tensor);
  PADDLE_ENFORCE_EQ(
      tensor.dtype(), DataType::INT64,
      errors::InvalidType("'%s' holds %s, not integers", input(index).name, tensor.dtype()));
  return Elements<int64_t, int64_t>(tensor);
}

std::vector<double> Op::InputNumbers(int index) const {
  const DenseTensor& tensor = TensorOf(input(index));
  if (tensor.dtype() == DataType::FLOAT32) return Elements<double, float>(tensor);
  if (tensor.dtype() == DataType::FLOAT64) return Elements<double, double>(tensor);
  if (tensor.dtype() == DataType::BOOL) return Elements<double, bool>(tensor);
  const Dims integers = InputInts(index);
  return {integers.begin(), integers.end()};
}

void Op::CheckListLengths(unsigned inputs) const {
  // Pads come in pairs, and Split has an extent for each output.
  const int64_t most = std::max<int64_t>(2 * kMaxRank, std::ssize(node_.outputs));
  for (int index = 0; inputs >> index != 0; ++index) {
    if ((inputs >> index & 1) == 0 || !HasInput(index) || !input(index).constant) continue;
    PADDLE_ENFORCE_LE(
        input(index).constant->numel(), most,
        errors::InvalidArgument("'%s' has %d values, but a tensor has at most %d axes",
                                input(index).name, input(index).constant->numel(), kMaxRank));
  }
}

std::optional<Dims> Op::IntsOrInput(std::string_view name, int index) const {
  PADDLE_ENFORCE(!Has(name) || !HasInput(index),
                 errors::InvalidArgument("'%s' is both an attribute and an input", name));
  if (Has(name)) return Ints(name);
  return HasInput(index) ? std::optional(InputInts(index)) : std::nullopt;
}

int CheckAxis(int64_t axis, int rank) {
  PADDLE_ENFORCE(axis >= -rank && axis < rank,
                 errors::InvalidArgument("axis %d is outside rank %d", axis, rank));
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> CheckAxes(const Dims& axes, int rank) {
  PADDLE_ENFORCE_LE(rank, kMaxRank,
                    errors::InvalidArgument("a tensor has at most %d axes", kMaxRank));
  std::vector<int> checked;
  for (const int64_t axis : axes) {
    checked.push_back(CheckAxis(axis, rank));
    PADDLE_ENFORCE_EQ(std::ranges::count(checked, checked.back()), 1,
                      errors::InvalidArgument("axis %d is named twice", axis));
  }
  return checked;
}

std::optional<float> ScalarOf(const Value& value) {
  const Constant& tensor = value.constant;
  if (tensor == nullptr || tensor->numel() != 1 || tensor->dtype() != DataType::FLOAT32) return {};
  return *tensor->data<float>();
}

}  // namespace phi::inline v1::graph
