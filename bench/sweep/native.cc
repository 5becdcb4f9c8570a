// The module phi_sweep: calls of the C++ API, the C ABI and the C++ peers, which loop in C++.

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bench/peers/transform_race.h"
#include "phi/api/conv.h"
#include "phi/api/dispatch.h"
#include "phi/api/dlpack.h"
#include "phi/api/rearrange.h"
#include "phi/api/transform.h"
#include "phi/api/transpose.h"
#include "phi/api/transpose_inplace.h"
#include "phi/capi/phi_kernels.h"
#include "phi/graph/model.h"
#include "phi/graph/onnx/onnx.h"

namespace nb = nanobind;

namespace phi::inline v1::bench {
namespace {

using Ints = std::vector<int64_t>;
using Output = std::optional<DenseTensor>;  // Without one, each call makes a new result.

// The caller keeps the NumPy array alive.
DenseTensor Borrow(nb::handle array) {
  const DataType dtype =
      StringToDataType(nb::cast<std::string>(array.attr("dtype").attr("name"))).value();
  auto strides = nb::cast<Ints>(array.attr("strides"));
  for (int64_t& stride : strides) stride /= SizeOf(dtype);
  void* data = PyLong_AsVoidPtr(nb::object(array.attr("ctypes").attr("data")).ptr());
  return DenseTensor::Borrow(data, dtype, nb::cast<Ints>(array.attr("shape")), strides);
}

struct Call {
  void Repeat(int64_t calls) {
    for (int64_t call = 0; call < calls; ++call) body(&result);
  }

  // The bytes of the result.
  nb::object Once() {
    Repeat(1);
    if (!result.initialized()) return nb::none();
    return nb::steal(
        PyMemoryView_FromMemory(static_cast<char*>(result.data()), result.nbytes(), PyBUF_READ));
  }

  std::function<void(DenseTensor*)> body;
  DenseTensor result = {};
};

template <typename Body>
Call Into(const Output& out, const Body& body) {
  if (out) return {body, *out};
  return {[body](DenseTensor* result) {
    *result = {};
    body(result);
  }};
}

std::optional<Call> OfPeer(const Job& job) {
  if (!job) return {};
  return Call{[job](DenseTensor*) { job(); }};
}

// A tensor as the C ABI takes it.
struct CTensor {
  explicit CTensor(const DenseTensor& tensor)
      : shape(vectorize(tensor.dims())),
        strides(vectorize(tensor.strides())),
        dl{const_cast<void*>(tensor.data()),
           {kDLCPU, 0},
           tensor.dims().size(),
           ToDLPack(tensor.dtype()),
           shape.data(),
           strides.data(),
           0} {}
  CTensor(const CTensor&) = delete;

  Ints shape;
  Ints strides;
  DLTensor dl;
};

template <typename Body, typename... Tensors>
Call ThroughC(const Body& body, const Tensors&... tensors) {
  return {[body, ... described = std::make_shared<CTensor>(tensors)](DenseTensor*) {
    if (body(&described->dl...) != PHI_OK) throw std::runtime_error(phi_last_error());
  }};
}

void AddMoves(nb::module_& module) {
  const auto out = nb::arg("out").none();
  module.def(
      "transpose",
      [](const std::vector<int>& perm, const DenseTensor& x, const Output& out) {
        return Into(out, [=, dev_ctx = CPUContext()](DenseTensor* result) {
          Transpose(dev_ctx, x, perm, result);
        });
      },
      nb::arg(), nb::arg(), out);
  module.def("c_transpose",
             [](const std::vector<int>& perm, const DenseTensor& x, const DenseTensor& out) {
               const auto call = [perm](const DLTensor* from, const DLTensor* to) {
                 return phi_transpose(nullptr, from, perm.data(), to);
               };
               return ThroughC(call, x, out);
             });
  module.def("transpose_inplace", [](const std::vector<int>& perm, const DenseTensor& x) {
    return Call{[=](DenseTensor* result) { TransposeInplace(&(*result = x), perm); }};
  });
  module.def(
      "rearrange",
      [](const std::string& pattern, const AxisExtents& extents, const DenseTensor& x,
         const Output& out) {
        return Into(out, [=, dev_ctx = CPUContext()](DenseTensor* result) {
          Rearrange(dev_ctx, x, pattern, extents, result);
        });
      },
      nb::arg(), nb::arg(), nb::arg(), out);
  for (const Contestant& peer : {kEigen, kOneDNN, kCopy}) {
    module.def(
        peer.name, [peer](const std::vector<int>& perm, const DenseTensor& x, DenseTensor& out) {
          const TransposeCase test{"", x.dtype(), vectorize(x.dims()), perm};
          return OfPeer(x.is_contiguous() ? peer.plan(test, x.data(), out.data(), GetNumThreads())
                                          : Job());
        });
  }
}

TransformOptions MakeTransformOptions(const std::string& src, const std::string& dst,
                                      const std::vector<double>& alpha,
                                      const std::vector<double>& shift, const std::string& dtype,
                                      const std::vector<int>& channel_order,
                                      const AxisExtents& extents) {
  return {src, dst, alpha, shift, 0, StringToDataType(dtype).value(), channel_order, extents};
}

Call CTransform(const TransformOptions& options, const DenseTensor& x, const DenseTensor& out) {
  std::vector<phi_extent> extents;
  extents.reserve(options.extents.size());
  for (const auto& [axis, extent] : options.extents) extents.push_back({axis[0], extent});
  const auto call = [=](const DLTensor* from, const DLTensor* to) {
    const auto count = [](const auto& list) { return static_cast<int32_t>(list.size()); };
    const auto& [src, dst, alpha, shift, beta, dtype, order, named] = options;
    const phi_transform_options given{src.c_str(),  dst.c_str(),    alpha.data(),  count(alpha),
                                      shift.data(), count(shift),   beta,          order.data(),
                                      count(order), extents.data(), count(extents)};
    return phi_transform(nullptr, from, &given, to);
  };
  return ThroughC(call, x, out);
}

void AddTransforms(nb::module_& module) {
  [[maybe_unused]] const nb::class_<TransformOptions> type(module, "TransformOptions");
  module.def("transform_options", MakeTransformOptions);
  module.def(
      "transform",
      [](const TransformOptions& options, const DenseTensor& x, const Output& out) {
        return Into(out, [=, dev_ctx = CPUContext()](DenseTensor* result) {
          Transform(dev_ctx, x, options, result);
        });
      },
      nb::arg(), nb::arg(), nb::arg("out").none());
  module.def("c_transform", CTransform);
  module.def("onednn_transform", [](const Ints& dims, const TransformOptions& options,
                                    const DenseTensor& x, DenseTensor& out) {
    return OfPeer(x.is_contiguous() ? PlanOneDNNTransform(dims, options, x, &out, GetNumThreads())
                                    : Job());
  });
}

ConvOptions MakeConvOptions(const Ints& strides, const Ints& paddings, int64_t groups,
                            bool channels_last) {
  return {{strides, paddings}, groups, channels_last ? DataLayout::NHWC : DataLayout::NCHW};
}

Call CxxConv(bool prepared, const ConvOptions& options, const DenseTensor& w,
             const DenseTensor& bias, const DenseTensor& x, const Output& out) {
  const DeviceContext* dev_ctx = &DefaultConvContext(x);
  if (prepared) {
    return Into(out, [=, conv = Conv(w, bias, options)](DenseTensor* result) {
      conv(*dev_ctx, x, {}, result);
    });
  }
  return Into(out,
              [=](DenseTensor* result) { Convolve(*dev_ctx, x, w, bias, {}, options, result); });
}

Call CConv(const ConvOptions& options, const DenseTensor& w, const DenseTensor& bias,
           const DenseTensor& x, const DenseTensor& out) {
  phi_conv_options given{};
  std::ranges::copy(options.window.strides, given.strides);
  for (size_t axis = 0; axis < options.window.paddings.size(); ++axis) {
    std::ranges::fill(given.paddings[axis], options.window.paddings[axis]);
  }
  given.groups = options.groups;
  given.channels_last = options.layout == DataLayout::NHWC;
  const auto call = [given](const DLTensor* from, const DLTensor* filter, const DLTensor* offsets,
                            const DLTensor* to) {
    return phi_conv(nullptr, from, filter, offsets, &given, to);
  };
  return ThroughC(call, x, w, bias, out);
}

void AddNetworks(nb::module_& module) {
  [[maybe_unused]] const nb::class_<ConvOptions> type(module, "ConvOptions");
  module.def("conv_options", MakeConvOptions);
  module.def("conv", CxxConv, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg("out").none());
  module.def("c_conv", CConv);
  module.def("model", [](const std::string& path, const DenseTensor& x) {
    return Into({}, [x, model = graph::Model(graph::LoadOnnx(path))](DenseTensor* result) {
      *result = model.Run({{"x", x}})[0];
    });
  });
}

}  // namespace
}  // namespace phi::inline v1::bench

NB_MODULE(phi_sweep, module) {
  using namespace phi::bench;
  [[maybe_unused]] const nb::class_<phi::DenseTensor> tensor(module, "Tensor");
  module.def("borrow", Borrow);
  nb::class_<Call>(module, "Call").def("__call__", &Call::Once).def("repeat", &Call::Repeat);
  AddMoves(module);
  AddTransforms(module);
  AddNetworks(module);
}
