#pragma once

#include <initializer_list>
#include <oneapi/dnnl/dnnl.hpp>
#include <string_view>

#include "phi/backends/onednn/onednn_context.h"

namespace phi::inline v1::onednn {

// Throws Unimplemented for a dtype that oneDNN lacks.
PHI_API dnnl::memory::data_type ToOneDNNDataType(DataType dtype);

// A oneDNN primitive that any threads may run at once, on any context's pool.
class PHI_API Primitive {
 public:
  // Returns the descriptor, built with the attributes that it is given (it may add to them) and
  // with `allow_empty`. An empty descriptor makes an empty Primitive.
  using Describe = FunctionRef<dnnl::primitive_desc(const dnnl::engine&, dnnl::primitive_attr&)>;

  Primitive() = default;
  // The work is cut for `threads`, however many turn out to run it.
  Primitive(int threads, Describe describe);

  // What the constructor would build, without generating its code.
  static dnnl::primitive_desc Plan(int threads, Describe describe);

  explicit operator bool() const { return static_cast<bool>(primitive_); }
  const dnnl::primitive_desc& desc() const { return desc_; }
  std::string_view implementation() const { return desc_.impl_info_str(); }
  int64_t scratch_bytes() const { return scratch_bytes_; }

  struct Argument {
    int id;            // DNNL_ARG_SRC, ...
    const void* data;  // Laid out as the descriptor says. Null leaves the argument out.
  };
  // `scratch` holds scratch_bytes(); where it is null, the context's allocator provides them.
  void Execute(const CPUContext& dev_ctx, std::initializer_list<Argument> arguments,
               void* scratch = nullptr) const;

 private:
  dnnl::primitive_desc desc_;
  dnnl::primitive primitive_;
  int64_t scratch_bytes_ = 0;
  int threads_ = 1;
};

}  // namespace phi::inline v1::onednn
