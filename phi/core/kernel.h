#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "phi/core/kernel_context.h"

namespace phi::inline v1 {

class KernelKey {
 public:
  constexpr KernelKey(Backend backend, DataLayout layout, DataType dtype)
      : backend_(backend), layout_(layout), dtype_(dtype) {}

  constexpr Backend backend() const { return backend_; }
  constexpr DataLayout layout() const { return layout_; }
  constexpr DataType dtype() const { return dtype_; }

  friend constexpr bool operator==(const KernelKey& a, const KernelKey& b) = default;
  friend std::ostream& operator<<(std::ostream& os, const KernelKey& key) {
    return os << '(' << key.backend_ << ", " << key.layout_ << ", " << key.dtype_ << ')';
  }

 private:
  Backend backend_;
  DataLayout layout_;
  DataType dtype_;
};

// What a kernel declares about one tensor argument. It starts as the kernel's key.
struct TensorArgDef {
  TensorArgDef& SetBackend(Backend value) {
    backend = value;
    return *this;
  }
  TensorArgDef& SetDataLayout(DataLayout value) {
    layout = value;
    return *this;
  }
  TensorArgDef& SetDataType(DataType value) {
    dtype = value;
    return *this;
  }

  Backend backend;
  DataLayout layout;
  DataType dtype;
};

namespace detail {
template <auto kFunction>
struct KernelAdapter;
}

// One registered function, with its context's type and its dtype erased.
class Kernel {
 public:
  template <auto kFunction>
  static Kernel From(const KernelKey& key) {
    using Adapter = detail::KernelAdapter<kFunction>;
    Kernel kernel(key);
    kernel.typed_ = reinterpret_cast<void (*)()>(&Adapter::Typed);
    kernel.signature_ = &typeid(&Adapter::Typed);
    kernel.boxed_ = &Adapter::Boxed;
    const TensorArgDef like_key{key.backend(), key.layout(), key.dtype()};
    kernel.inputs_.assign(Adapter::kInputs, like_key);
    kernel.outputs_.assign(Adapter::kOutputs, like_key);
    return kernel;
  }

  const KernelKey& key() const { return key_; }

  // The boxed call.
  void operator()(KernelContext* context) const { boxed_(*context); }

  // The typed call. Function is the kernel's own pointer type, with `const DeviceContext&` first.
  template <typename Function>
  Function GetVariadicKernelFn() const {
    PADDLE_ENFORCE(typeid(Function) == *signature_,
                   errors::InvalidType("kernel %s was asked for with the wrong signature", key_));
    return reinterpret_cast<Function>(typed_);
  }

  TensorArgDef& InputAt(size_t index) { return inputs_.at(index); }
  const TensorArgDef& InputAt(size_t index) const { return inputs_.at(index); }
  TensorArgDef& OutputAt(size_t index) { return outputs_.at(index); }
  const TensorArgDef& OutputAt(size_t index) const { return outputs_.at(index); }

  // Declares that the kernel takes any strides, and outputs that overlap inputs. Otherwise the
  // API hands it dense, separate tensors, as PaddlePaddle does.
  void AcceptViews() { accepts_views_ = true; }
  bool accepts_views() const { return accepts_views_; }

  // Lets the kernel replace one with the same name and key.
  void AllowOverride() { overrides_ = true; }
  bool overrides() const { return overrides_; }

 private:
  explicit Kernel(const KernelKey& key) : key_(key) {}

  KernelKey key_;
  void (*typed_)() = nullptr;
  const std::type_info* signature_ = nullptr;
  void (*boxed_)(const KernelContext&) = nullptr;
  std::vector<TensorArgDef> inputs_;
  std::vector<TensorArgDef> outputs_;
  bool accepts_views_ = false;
  bool overrides_ = false;
};

namespace detail {

enum class ArgumentKind { kInput, kAttribute, kOutput };

template <typename Arg>
inline constexpr ArgumentKind kKindOf =
    std::is_same_v<Arg, const DenseTensor&> ||
            std::is_same_v<Arg, const std::optional<DenseTensor>&>
        ? ArgumentKind::kInput
    : std::is_same_v<Arg, DenseTensor*> ? ArgumentKind::kOutput
                                        : ArgumentKind::kAttribute;

// How many of the first `prefix` arguments are of one kind.
template <typename... Args>
constexpr size_t CountKind(ArgumentKind kind, size_t prefix = sizeof...(Args)) {
  constexpr std::array<ArgumentKind, sizeof...(Args)> kKinds{kKindOf<Args>...};
  return std::count(kKinds.begin(), kKinds.begin() + prefix, kind);
}

template <typename Arg>
decltype(auto) Unbox(const KernelContext& context, size_t index) {
  if constexpr (std::is_same_v<Arg, const DenseTensor&>) {
    return context.InputAt(index);
  } else if constexpr (kKindOf<Arg> == ArgumentKind::kInput) {
    const DenseTensor* input = context.OptionalInputAt(index);
    return input != nullptr ? std::optional(*input) : std::nullopt;
  } else if constexpr (kKindOf<Arg> == ArgumentKind::kOutput) {
    return context.MutableOutputAt(index);
  } else {
    return context.AttrAt<std::remove_cvref_t<Arg>>(index);
  }
}

template <typename Context, typename... Args, void (*kFunction)(const Context&, Args...)>
struct KernelAdapter<kFunction> {
  static constexpr size_t kInputs = CountKind<Args...>(ArgumentKind::kInput);
  static constexpr size_t kAttributes = CountKind<Args...>(ArgumentKind::kAttribute);
  static constexpr size_t kOutputs = CountKind<Args...>(ArgumentKind::kOutput);

  static void Typed(const DeviceContext& dev_ctx, Args... args) {
    kFunction(ContextCast<Context>(dev_ctx), std::forward<Args>(args)...);
  }

  static void Boxed(const KernelContext& context) {
    context.CheckCounts(kInputs, kAttributes, kOutputs);
    [&]<size_t... kPosition>(std::index_sequence<kPosition...>) {
      Typed(context.GetDeviceContext(),
            Unbox<Args>(context, CountKind<Args...>(kKindOf<Args>, kPosition))...);
    }(std::index_sequence_for<Args...>{});
  }
};

}  // namespace detail
}  // namespace phi::inline v1
