#pragma once

#include "phi/core/kernel_factory.h"
#include "phi/core/plugin.h"

// Instantiates `function<T, <backend>Context>` for each dtype T, exports it and registers it:
//
//   PD_REGISTER_KERNEL(scale, CPU, ALL_LAYOUT, phi::ScaleKernel, float, double) {
//     kernel->OutputAt(0).SetDataType(kernel_key.dtype());
//   }
//
// The body runs once for each dtype, and may be empty. Use it outside any namespace.
#define PD_REGISTER_KERNEL(name, backend, layout, function, ...)       \
  PD_FOR_EACH(PD_INSTANTIATE_KERNEL, (function, backend), __VA_ARGS__) \
  PD_DEFINE_REGISTRAR(name, backend, layout,                           \
                      PD_FOR_EACH(PD_ADD_TYPED_KERNEL, (function, backend), __VA_ARGS__))

// Registers one function, such as `phi::CopyKernel<phi::CPUContext>`, under every dtype.
#define PD_REGISTER_KERNEL_FOR_ALL_DTYPE(name, backend, layout, function)    \
  PD_DEFINE_REGISTRAR(                                                       \
      name, backend, layout, for (const auto dtype : ::phi::kAllDataTypes) { \
        add(::phi::Kernel::From<&function>(key(dtype)));                     \
      })

// Every dtype, for PD_REGISTER_KERNEL's list.
#define PD_ALL_DATA_TYPES PD_FOR_EACH_DATA_TYPE(PD_TYPE_AND_COMMA)

// The rest is the macros' own machinery.
#define PD_TYPE_AND_COMMA(type, enumerator, name) type,

#define PD_INSTANTIATE_KERNEL(function, backend, T) \
  template decltype(function<T, ::phi::backend##Context>) function<T, ::phi::backend##Context>;

#define PD_ADD_TYPED_KERNEL(function, backend, T) \
  add(::phi::Kernel::From<&function<T, ::phi::backend##Context>>(key(::phi::kDataTypeOf<T>)));

#define PD_DEFINE_REGISTRAR(name, backend, layout, ...)                                          \
  PD_DEFINE_NAMED_REGISTRAR(PD_CONCAT(PdRegister_##name##_, __COUNTER__), name, backend, layout, \
                            __VA_ARGS__)

#define PD_DEFINE_NAMED_REGISTRAR(id, name, backend, layout, ...)                         \
  static void id(const ::phi::KernelKey& kernel_key, ::phi::Kernel* kernel);              \
  [[maybe_unused]] static const bool PD_CONCAT(id, _done) = [] {                          \
    const auto key = [](::phi::DataType dtype) {                                          \
      return ::phi::KernelKey(::phi::Backend::backend, ::phi::DataLayout::layout, dtype); \
    };                                                                                    \
    const auto add = [](::phi::Kernel kernel) {                                           \
      ::phi::detail::RegisterKernel(#name, std::move(kernel), id);                        \
    };                                                                                    \
    __VA_ARGS__                                                                           \
    return true;                                                                          \
  }();                                                                                    \
  static void id([[maybe_unused]] const ::phi::KernelKey& kernel_key,                     \
                 [[maybe_unused]] ::phi::Kernel* kernel)

#define PD_CONCAT(a, b) PD_CONCAT_EXPANDED(a, b)
#define PD_CONCAT_EXPANDED(a, b) a##b

// macro(fixed..., item) for each item. Each rescan unrolls one step, for more than 32 items.
#define PD_FOR_EACH(macro, fixed, ...) PD_RESCAN(PD_STEP(macro, fixed, __VA_ARGS__))
#define PD_STEP(macro, fixed, item, ...) \
  PD_APPLY(macro, PD_UNPACK fixed, item) \
  __VA_OPT__(PD_NEXT_STEP PD_PARENS(macro, fixed, __VA_ARGS__))
#define PD_NEXT_STEP() PD_STEP
#define PD_PARENS ()
#define PD_UNPACK(...) __VA_ARGS__
#define PD_APPLY(macro, ...) macro(__VA_ARGS__)
#define PD_RESCAN(...) PD_RESCAN_9(PD_RESCAN_9(PD_RESCAN_9(__VA_ARGS__)))
#define PD_RESCAN_9(...) PD_RESCAN_3(PD_RESCAN_3(PD_RESCAN_3(__VA_ARGS__)))
#define PD_RESCAN_3(...) PD_RESCAN_1(PD_RESCAN_1(PD_RESCAN_1(__VA_ARGS__)))
#define PD_RESCAN_1(...) __VA_ARGS__
