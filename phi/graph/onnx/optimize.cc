// The file's own nodes and tensors are kept, and only rewired, so that whatever the importer does
// not understand passes through unchanged.

#include <algorithm>
#include <climits>
#include <set>

#include "phi/graph/onnx/importer.h"
#include "phi/graph/onnx/infer_dims.h"
#include "phi/graph/onnx/onnx.h"
#include "phi/graph/ops/element_types.h"
#include "phi/graph/passes/passes.h"
#include "phi/io/file.h"

namespace phi::inline v1::graph {
namespace {

void ForEachGraph(onnx::GraphProto* main, FunctionRef<void(onnx::GraphProto*)> visit) {
  visit(main);
  for (onnx::NodeProto& node : *main->mutable_node()) ForEachSubgraph(&node, visit);
}

void InternalizeAll(OnnxFile* file) {
  ForEachGraph(file->model.mutable_graph(), [&](onnx::GraphProto* graph) {
    for (onnx::TensorProto& tensor : *graph->mutable_initializer()) file->Internalize(&tensor);
    for (onnx::NodeProto& node : *graph->mutable_node()) {
      for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
        if (attribute.has_t()) file->Internalize(attribute.mutable_t());
        for (onnx::TensorProto& tensor : *attribute.mutable_tensors()) file->Internalize(&tensor);
      }
    }
  });
}

// Gives the values from `first` on names that the file does not use.
void NameNewValues(onnx::GraphProto* proto, size_t first, Graph* graph) {
  std::set<std::string> taken;
  ForEachGraph(proto, [&](onnx::GraphProto* scope) {
    for (const auto& input : scope->input()) taken.insert(input.name());
    for (const auto& tensor : scope->initializer()) taken.insert(tensor.name());
    for (const auto& node : scope->node()) taken.insert(node.output().begin(), node.output().end());
  });
  int serial = 0;
  for (Value& value : std::span(graph->values).subspan(first)) {
    const std::string stem = value.name + "_relaid";
    for (value.name = stem; !taken.insert(value.name).second;)
      value.name = stem + std::to_string(++serial);
  }
}

void WriteTensor(const Value& value, onnx::TensorProto* tensor) {
  tensor->set_name(value.name);
  tensor->set_data_type(
      static_cast<int>(std::ranges::find(kElementTypes, value.dtype) - kElementTypes));
  for (const int64_t extent : value.constant->dims()) tensor->add_dims(extent);
  tensor->set_raw_data(value.constant->data(), value.constant->nbytes());
}

// The pass changes integers alone: axes, pads and perms.
void WriteIntegers(const std::string& name, const Attribute& value, onnx::NodeProto* node) {
  const auto* number = std::get_if<int64_t>(&value);
  const auto* numbers = std::get_if<Dims>(&value);
  if (number == nullptr && numbers == nullptr) return;
  const auto found =
      std::ranges::find(*node->mutable_attribute(), name, &onnx::AttributeProto::name);
  onnx::AttributeProto* attribute =
      found != node->mutable_attribute()->end() ? &*found : node->add_attribute();
  attribute->set_name(name);
  attribute->set_type(number != nullptr ? onnx::AttributeProto::INT : onnx::AttributeProto::INTS);
  number != nullptr ? attribute->set_i(*number)
                    : attribute->mutable_ints()->Assign(numbers->begin(), numbers->end());
}

template <typename Field, typename Predicate>
void EraseIf(Field* field, const Predicate& predicate) {
  field->erase(std::remove_if(field->begin(), field->end(), predicate), field->end());
}

void Write(const Graph& graph, size_t first_new, onnx::ModelProto* model) {
  onnx::GraphProto& proto = *model->mutable_graph();
  onnx::GraphProto old;
  old.mutable_node()->Swap(proto.mutable_node());
  const std::vector<int> uses = CountUses(graph);
  std::set<std::string> present;
  for (const onnx::ValueInfoProto& input : proto.input()) present.insert(input.name());
  for (size_t id = 0; id < uses.size(); ++id) {
    const Value& value = graph.values[id];
    if (uses[id] == 0) continue;
    present.insert(value.name);
    if (id < first_new || value.constant == nullptr) continue;
    if (model->ir_version() >= 4) {
      WriteTensor(value, proto.add_initializer());
      continue;
    }
    // There an initialiser would have to be an input too.
    onnx::NodeProto* node = proto.add_node();
    node->set_op_type("Constant");
    node->add_output(value.name);
    onnx::AttributeProto* attribute = node->add_attribute();
    attribute->set_name("value");
    attribute->set_type(onnx::AttributeProto::TENSOR);
    WriteTensor(value, attribute->mutable_t());
  }

  const auto name_of = [&](ValueId value) {
    return value == kNoValue ? "" : graph.values[value].name;
  };
  for (const Node& node : graph.nodes) {
    if (node.op == "Constant" && node.outputs.size() == 1 &&
        !present.contains(name_of(node.outputs[0]))) {
      continue;
    }
    onnx::NodeProto* written = proto.add_node();
    node.source >= 0 ? written->Swap(old.mutable_node(node.source)) : written->set_op_type(node.op);
    written->clear_input();
    written->clear_output();
    for (const ValueId value : node.inputs) written->add_input(name_of(value));
    for (const ValueId value : node.outputs) written->add_output(name_of(value));
    for (const auto& [name, value] : node.attributes) WriteIntegers(name, value, written);
  }
  const auto is_gone = [&](const auto& entry) { return !present.contains(entry.name()); };
  EraseIf(proto.mutable_initializer(), is_gone);
  EraseIf(proto.mutable_value_info(), is_gone);
}

int64_t CountTransposes(const Graph& graph) {
  return std::ranges::count(graph.nodes, "Transpose", &Node::op);
}

}  // namespace

TransposeCounts OptimizeOnnx(const std::string& source, const std::string& destination) {
  OnnxFile file = OnnxFile::Read(source);
  InternalizeAll(&file);
  Graph graph = Import(&file, ImportFor::kRewriting);
  InferDims(&file.model, &graph);
  const int64_t before = CountTransposes(graph);
  const size_t first_new = graph.values.size();
  RemoveTransposes(&graph);
  NameNewValues(file.model.mutable_graph(), first_new, &graph);
  Write(graph, first_new, &file.model);

  PADDLE_ENFORCE_LE(file.model.ByteSizeLong(), size_t{INT_MAX},
                    errors::Unimplemented("'%s' is over 2 GiB with its data, which one ONNX file "
                                          "cannot hold",
                                          source));
  const std::string bytes = file.model.SerializeAsString();
  OutputFile output(destination);
  output.WriteAt(0, bytes.data(), std::ssize(bytes));
  output.Commit();
  return {before, CountTransposes(graph)};
}

}  // namespace phi::inline v1::graph
