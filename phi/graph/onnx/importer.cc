#include "phi/graph/onnx/importer.h"

#include <google/protobuf/io/zero_copy_stream_impl.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <filesystem>
#include <set>
#include <utility>

#include "phi/graph/limits.h"
#include "phi/graph/onnx/functions.h"
#include "phi/graph/onnx/onnx.h"
#include "phi/graph/ops/element_types.h"
#include "phi/io/file.h"

namespace phi::inline v1::graph {
namespace {

namespace fs = std::filesystem;

constexpr int kReadBytes = 256 << 10;

void CheckFileSize(size_t bytes, const std::string& what) {
  PADDLE_ENFORCE_LE(bytes, size_t{INT_MAX},
                    errors::InvalidArgument("%s is no ONNX model: those hold under 2 GiB, and keep "
                                            "larger weights as external data",
                                            what));
}

void FinishParsing(bool parsed, const std::string& what, onnx::ModelProto* model) {
  PADDLE_ENFORCE(parsed && model->has_graph() && model->opset_import_size() > 0,
                 errors::InvalidArgument("%s is not an ONNX model, or is damaged", what));
  GraphBuilder::CheckNodeCount(model->graph().node_size());
  try {
    InlineFunctions(model);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw errors::InvalidArgument("the functions of %s cannot be inlined: %s", what, error.what());
  }
}

// Links are followed. A download cache makes both files links into one other folder.
bool LiesBeside(const fs::path& data, const fs::path& model) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(data, error);
  const auto contains = [&](const fs::path& folder) {
    return !error && !folder.empty() && std::ranges::mismatch(folder, target).in1 == folder.end();
  };
  return !error && (contains(fs::canonical(fs::absolute(model).parent_path(), error)) ||
                    contains(fs::canonical(model, error).parent_path()));
}

int64_t ParseCount(const std::string& text) {
  int64_t count = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  PADDLE_ENFORCE(count >= 0 && end == text.data() + text.size(),
                 errors::InvalidArgument("'%s' is no offset or length", text));
  return count;
}

// Where the dtype is one of this library's.
void CheckLength(const onnx::TensorProto& tensor, int64_t bytes) {
  const DataType dtype = ElementType(tensor.data_type());
  if (dtype == DataType::UNDEFINED) return;
  const DDim dims(tensor.dims().begin(), tensor.dims().end());
  PADDLE_ENFORCE_EQ(
      DenseTensor(dtype, dims).nbytes(), bytes,
      errors::InvalidArgument("its %d bytes do not fill shape %s of %s", bytes, dims, dtype));
}

// The typed fields widen the narrow dtypes, so each element is the low bytes of an entry.
template <typename Field>
std::string Narrowed(const Field& field, int64_t width) {
  std::string bytes;
  for (const auto entry : field) {
    bytes.append(reinterpret_cast<const char*>(&entry), std::min<size_t>(width, sizeof(entry)));
  }
  return bytes;
}

// A tensor in the string's own memory: touching fresh pages is most of the time of loading.
Constant Adopt(DataType dtype, const Dims& dims, std::string bytes) {
  const auto owner = std::make_shared<std::pair<std::string, DenseTensor>>();
  owner->first = std::move(bytes);
  owner->second = DenseTensor::Borrow(std::as_const(owner->first).data(), dtype, dims);
  return {owner, &owner->second};
}

// Null for a dtype that this library lacks.
Constant ToConstant(OnnxFile* file, ImportFor purpose, onnx::TensorProto* tensor) {
  const DataType dtype = ElementType(tensor->data_type());
  if (dtype == DataType::UNDEFINED) return nullptr;
  try {
    file->Internalize(tensor);
    const int64_t width = SizeOf(dtype);
    std::string bytes =
        Narrowed(tensor->float_data(), width) + Narrowed(tensor->double_data(), width) +
        Narrowed(tensor->int32_data(), width) + Narrowed(tensor->int64_data(), width) +
        Narrowed(tensor->uint64_data(), width);
    if (bytes.empty() && purpose == ImportFor::kRunning) bytes.swap(*tensor->mutable_raw_data());
    if (bytes.empty()) bytes = tensor->raw_data();
    CheckLength(*tensor, std::ssize(bytes));
    const auto is_bit = [](char byte) { return byte == 0 || byte == 1; };
    PADDLE_ENFORCE(dtype != DataType::BOOL || std::ranges::all_of(bytes, is_bit),
                   errors::InvalidArgument("a bool is neither 0 nor 1"));
    return Adopt(dtype, {tensor->dims().begin(), tensor->dims().end()}, std::move(bytes));
  } catch (const Error& error) {
    Rethrow(error, "tensor '" + tensor->name() + '\'');
  }
}

Attribute ToAttribute(OnnxFile* file, ImportFor purpose, onnx::AttributeProto* attribute) {
  switch (attribute->type()) {
    case onnx::AttributeProto::INT:
      return attribute->i();
    case onnx::AttributeProto::FLOAT:
      return attribute->f();
    case onnx::AttributeProto::STRING:
      return attribute->s();
    case onnx::AttributeProto::INTS:
      return Dims(attribute->ints().begin(), attribute->ints().end());
    case onnx::AttributeProto::FLOATS:
      return std::vector<float>(attribute->floats().begin(), attribute->floats().end());
    case onnx::AttributeProto::TENSOR:
      if (Constant constant = ToConstant(file, purpose, attribute->mutable_t())) return constant;
      [[fallthrough]];
    default:
      return {};
  }
}

// Names are unique across nested graphs, so what they read and do not define comes from outside.
std::set<std::string> CapturedNames(onnx::NodeProto* node) {
  std::set<std::string> read;
  std::set<std::string> defined{""};
  ForEachSubgraph(node, [&](onnx::GraphProto* graph) {
    for (const auto& input : graph->input()) defined.insert(input.name());
    for (const auto& tensor : graph->initializer()) defined.insert(tensor.name());
    for (const auto& tensor : graph->sparse_initializer()) defined.insert(tensor.values().name());
    for (const auto& output : graph->output()) read.insert(output.name());
    for (const onnx::NodeProto& inner : graph->node()) {
      read.insert(inner.input().begin(), inner.input().end());
      defined.insert(inner.output().begin(), inner.output().end());
    }
  });
  std::erase_if(read, [&](const std::string& name) { return defined.contains(name); });
  return read;
}

Node ToNode(OnnxFile* file, ImportFor purpose, onnx::NodeProto* proto, GraphBuilder* builder) {
  Node node{(IsStandard(proto->domain()) ? "" : proto->domain() + "::") + proto->op_type()};
  node.name = proto->name();
  const auto values_of = [&](const auto& names) {
    std::vector<ValueId> values;
    values.reserve(names.size());
    for (const std::string& name : names)
      values.push_back(name.empty() ? kNoValue : builder->Named(name));
    return values;
  };
  node.inputs = values_of(proto->input());
  node.outputs = values_of(proto->output());
  node.captures = values_of(CapturedNames(proto));
  for (onnx::AttributeProto& attribute : *proto->mutable_attribute()) {
    node.attributes[attribute.name()] = ToAttribute(file, purpose, &attribute);
  }
  return node;
}

}  // namespace

OnnxFile OnnxFile::Read(const std::string& path) {
  OnnxFile file{{}, path};
  const InputFile input(path);
  const std::string what = '\'' + path + '\'';
  CheckFileSize(input.size(), what);
  google::protobuf::io::FileInputStream stream(input.descriptor(), kReadBytes);
  FinishParsing(file.model.ParseFromZeroCopyStream(&stream) && stream.GetErrno() == 0, what,
                &file.model);
  return file;
}

void OnnxFile::Internalize(onnx::TensorProto* tensor) {
  if (tensor->data_location() != onnx::TensorProto::EXTERNAL) return;
  std::map<std::string, std::string> fields;
  for (const auto& field : tensor->external_data()) fields[field.key()] = field.value();
  const std::string& location = fields["location"];
  PADDLE_ENFORCE(!path.empty(),
                 errors::InvalidArgument("its data is in the file '%s': load the model by its path",
                                         location));
  const fs::path data = fs::path(path).parent_path() / location;
  PADDLE_ENFORCE(
      !location.contains('\0') && LiesBeside(data, path),
      errors::InvalidArgument("external data '%s' is outside the model's folder", location));
  const InputFile input(data);
  const int64_t offset = fields.contains("offset") ? ParseCount(fields["offset"]) : 0;
  const int64_t length =
      fields.contains("length") ? ParseCount(fields["length"]) : input.size() - offset;
  PADDLE_ENFORCE(offset <= input.size() && length <= input.size() - offset,
                 errors::InvalidArgument("external data '%s' is cut short", location));
  CheckLength(*tensor, length);
  std::error_code ignored;
  const int64_t read = external_bytes[fs::canonical(data, ignored)] += length;
  PADDLE_ENFORCE_LE(read / kMaxExternalReads, input.size(),
                    errors::InvalidArgument("the tensors claim over %d times the %d bytes of "
                                            "external data '%s'",
                                            kMaxExternalReads, input.size(), location));
  tensor->mutable_raw_data()->resize(length);
  input.ReadAt(offset, tensor->mutable_raw_data()->data(), length);
  tensor->clear_external_data();
  tensor->clear_data_location();
}

bool IsStandard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

int StandardOpset(const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& imports) {
  int opset = 0;
  for (const onnx::OperatorSetIdProto& entry : imports) {
    if (IsStandard(entry.domain())) opset = std::clamp<int64_t>(entry.version(), 0, INT_MAX);
  }
  return opset;
}

Port PortOf(const std::string& name, const onnx::TypeProto& declared) {
  const onnx::TypeProto::Tensor& type = declared.tensor_type();
  Port port{name, ElementType(type.elem_type())};
  if (!type.has_shape()) return port;
  port.shape.emplace();
  for (const auto& dim : type.shape().dim()) {
    port.shape->push_back(dim.has_dim_value() ? std::max(dim.dim_value(), kUnknownExtent)
                                              : kUnknownExtent);
    port.symbols.push_back(dim.dim_param());
  }
  return port;
}

void ForEachSubgraph(onnx::NodeProto* node, FunctionRef<void(onnx::GraphProto*)> visit) {
  const auto descend = [&](onnx::GraphProto* graph) {
    visit(graph);
    for (onnx::NodeProto& inner : *graph->mutable_node()) ForEachSubgraph(&inner, visit);
  };
  for (onnx::AttributeProto& attribute : *node->mutable_attribute()) {
    if (attribute.has_g()) descend(attribute.mutable_g());
    for (onnx::GraphProto& graph : *attribute.mutable_graphs()) descend(&graph);
  }
}

Graph Import(OnnxFile* file, ImportFor purpose) {
  GraphBuilder builder(StandardOpset(file->model.opset_import()));
  onnx::GraphProto& graph = *file->model.mutable_graph();

  // Before IR version 4, every initialiser had to be listed as an input.
  const bool overridable = purpose == ImportFor::kRewriting && file->model.ir_version() >= 4;
  std::set<std::string> inputs;
  for (const onnx::ValueInfoProto& input : graph.input()) inputs.insert(input.name());
  const auto add_initializer = [&](const std::string& name, Constant constant) {
    if (overridable && inputs.contains(name)) return;
    inputs.erase(name);
    constant != nullptr ? builder.AddConstant(std::move(constant), name) : builder.AddOpaque(name);
  };
  for (onnx::TensorProto& tensor : *graph.mutable_initializer()) {
    add_initializer(tensor.name(), ToConstant(file, purpose, &tensor));
    if (purpose == ImportFor::kRunning) onnx::TensorProto().Swap(&tensor);
  }
  for (const auto& tensor : graph.sparse_initializer())
    add_initializer(tensor.values().name(), nullptr);
  for (const onnx::ValueInfoProto& input : graph.input()) {
    if (inputs.contains(input.name())) builder.AddInput(PortOf(input.name(), input.type()));
  }

  for (int index = 0; index < graph.node_size(); ++index) {
    Node node = ToNode(file, purpose, graph.mutable_node(index), &builder);
    node.source = index;
    builder.AddNode(std::move(node));
  }
  for (const onnx::ValueInfoProto& output : graph.output()) {
    builder.AddOutput(PortOf(output.name(), output.type()), builder.Named(output.name()));
  }
  return std::move(builder).Finish();
}

Graph LoadOnnx(const std::string& path) {
  OnnxFile file = OnnxFile::Read(path);
  return Import(&file, ImportFor::kRunning);
}

Graph ParseOnnx(std::string_view bytes) {
  OnnxFile file;
  CheckFileSize(bytes.size(), "the data");
  const bool parsed = file.model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  FinishParsing(parsed, "the data", &file.model);
  return Import(&file, ImportFor::kRunning);
}

}  // namespace phi::inline v1::graph
