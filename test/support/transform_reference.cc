#include "test/support/transform_reference.h"

#include <cmath>
#include <cstring>
#include <random>

namespace phi::test {
namespace {

template <typename Visit>
auto WithNumberType(DataType dtype, const Visit& visit) {
  switch (dtype) {
    case DataType::UINT8:
      return visit(uint8_t{});
    case DataType::INT8:
      return visit(int8_t{});
    case DataType::INT32:
      return visit(int32_t{});
    case DataType::FLOAT16:
      return visit(float16{});
    case DataType::BFLOAT16:
      return visit(bfloat16{});
    case DataType::FLOAT32:
      return visit(float{});
    case DataType::FLOAT64:
      return visit(double{});
    default:
      throw errors::InvalidType("%s holds no numbers", dtype);
  }
}

const std::byte* At(const DenseTensor& tensor, int64_t offset) {
  return static_cast<const std::byte*>(tensor.data()) + offset * SizeOf(tensor.dtype());
}

void CopyElement(const std::byte* from, DenseTensor* to, int64_t offset) {
  const int64_t width = SizeOf(to->dtype());
  std::memcpy(static_cast<std::byte*>(to->data()) + offset * width, from, width);
}

// Bit 0 of `fused` fuses the first multiply-add, and bit 1 the second.
template <typename Work>
double Compute(Work x, Work alpha, Work shift, Work beta, Work old, int fused) {
  const auto mul_add = [](Work a, Work b, Work c, bool fuse) -> Work {
    const volatile Work product = a * b;
    return fuse ? std::fma(a, b, c) : product + c;
  };
  const Work scaled = shift == 0 ? alpha * x : mul_add(alpha, x, shift, (fused & 1) != 0);
  return beta == 0 ? scaled : mul_add(beta, old, scaled, (fused & 2) != 0);
}

void StoreScaled(double x, int64_t channel, const TransformOptions& options, bool in_double,
                 const DenseTensor& actual, DenseTensor* out, int64_t offset) {
  const double alpha = options.alpha[options.alpha.size() > 1 ? channel : 0];
  const double shift = options.shift[options.shift.size() > 1 ? channel : 0];
  const double old = LoadNumber(*out, offset);
  for (int fused = 3; fused >= 0; --fused) {
    StoreNumber(in_double ? Compute<double>(x, alpha, shift, options.beta, old, fused)
                          : Compute<float>(x, alpha, shift, options.beta, old, fused),
                out, offset);
    if (std::memcmp(At(*out, offset), At(actual, offset), SizeOf(out->dtype())) == 0) return;
    if (std::isnan(LoadNumber(*out, offset)) && std::isnan(LoadNumber(actual, offset))) {
      return CopyElement(At(actual, offset), out, offset);
    }
  }
}

// For each stored axis, how far one step along it moves its logical axis.
std::vector<int64_t> StepsOf(const LayoutString& layout) {
  std::vector<int64_t> steps;
  const AxisVector<LayoutAxis>& axes = layout.axes();
  for (int i = 0; i < axes.size(); ++i) {
    steps.push_back(1);
    for (int j = axes[i].block == 0 ? 0 : i + 1; j < axes.size(); ++j) {
      if (axes[j].letter == axes[i].letter && axes[j].block != 0) steps.back() *= axes[j].block;
    }
  }
  return steps;
}

}  // namespace

double LoadNumber(const DenseTensor& tensor, int64_t offset) {
  return WithNumberType(tensor.dtype(), [&](auto value) {
    std::memcpy(&value, At(tensor, offset), sizeof value);
    return static_cast<double>(value);
  });
}

void StoreNumber(double value, DenseTensor* tensor, int64_t offset) {
  WithNumberType(tensor->dtype(), [&]<typename T>(T stored) {
    if constexpr (std::is_integral_v<T>) {
      value = std::clamp<double>(std::isnan(value) ? 0 : std::nearbyint(value),
                                 std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    }
    stored = static_cast<T>(value);
    CopyElement(reinterpret_cast<const std::byte*>(&stored), tensor, offset);
  });
}

DenseTensor TensorOf(DataType dtype, const DDim& dims, const std::vector<double>& values) {
  DenseTensor tensor = RandomTensor(dtype, dims);
  for (int64_t i = 0; i < tensor.numel(); ++i) StoreNumber(values.at(i), &tensor, i);
  return tensor;
}

std::vector<double> NumbersIn(const DenseTensor& dense) {
  std::vector<double> numbers(dense.numel());
  for (int64_t i = 0; i < dense.numel(); ++i) numbers[i] = LoadNumber(dense, i);
  return numbers;
}

DenseTensor RandomNumbers(DataType dtype, const DDim& dims, uint64_t seed) {
  DenseTensor tensor = RandomTensor(dtype, dims, seed);
  if (SizeOf(dtype) == 1) return tensor;
  std::minstd_rand random(seed);
  for (int64_t i = 0; i < tensor.numel(); ++i) {
    if (i % 8 != 7) StoreNumber(static_cast<double>(random() % 8192) / 32 - 100, &tensor, i);
  }
  return tensor;
}

void ReferenceTransform(const DenseTensor& x, const TransformOptions& options,
                        const DenseTensor& actual, DenseTensor* out) {
  DenseTensor described(out->dtype(), out->dims());
  MetaTensor meta(&described);
  const TransformSpec spec = TransformInferMeta(x, options, &meta);
  const std::vector<int64_t> src_steps = StepsOf(spec.src);
  const std::vector<int64_t> dst_steps = StepsOf(spec.dst);
  constexpr std::byte kZero[16] = {};

  for (int64_t position = 0; position < out->numel(); ++position) {
    std::array<int64_t, 26> index{};
    int64_t to = 0;
    bool is_padding = false;
    for (int64_t axis = out->dims().size() - 1, rest = position; axis >= 0; --axis) {
      const int letter = spec.dst.axes()[axis].letter - 'A';
      const int64_t digit = rest % out->dims()[axis];
      rest /= out->dims()[axis];
      index[letter] += digit * dst_steps[axis];
      to += digit * out->strides()[axis];
      is_padding |= index[letter] >= spec.extents[letter];
    }
    if (is_padding) {
      CopyElement(kZero, out, to);
      continue;
    }
    const int64_t channel = index['C' - 'A'];
    if (!options.channel_order.empty()) index['C' - 'A'] = options.channel_order[channel];
    int64_t from = 0;
    for (int axis = 0; axis < x.dims().size(); ++axis) {
      const int64_t logical = index[spec.src.axes()[axis].letter - 'A'];
      from += logical / src_steps[axis] % x.dims()[axis] * x.strides()[axis];
    }
    if (spec.arithmetic) {
      StoreScaled(LoadNumber(x, from), channel, options, spec.arithmetic->in_double, actual, out,
                  to);
    } else {
      CopyElement(At(x, from), out, to);
    }
  }
}

}  // namespace phi::test
