// ONNX's own walk over a model hands its rules whatever the file holds, and some then crash. This
// one checks each node first.

#include "phi/graph/onnx/infer_dims.h"

#include <onnx/shape_inference/implementation.h>

#include <algorithm>
#include <climits>
#include <deque>
#include <unordered_map>

#include "phi/graph/onnx/importer.h"
#include "phi/graph/ops/op_table.h"

namespace phi::inline v1::graph {
namespace {

// Rules read the elements of extents, axes and pads, which are never more.
constexpr int64_t kLongestList = 2 * kMaxRank;

class Inference {
 public:
  explicit Inference(const onnx::ModelProto& model) {
    for (const onnx::OperatorSetIdProto& entry : model.opset_import()) {
      opsets_[onnx::NormalizeDomain(entry.domain())] =
          std::clamp<int64_t>(entry.version(), 0, INT_MAX);
    }
    for (const onnx::ValueInfoProto& input : model.graph().input()) {
      SetType(input.name(), input.type());
    }
    for (const onnx::TensorProto& tensor : model.graph().initializer())
      AddConstant(tensor.name(), tensor);
  }

  void Visit(onnx::NodeProto* node) {
    const auto opset = opsets_.find(onnx::NormalizeDomain(node->domain()));
    if (opset == opsets_.end()) return;
    const onnx::OpSchema* schema =
        onnx::OpSchemaRegistry::Instance()->GetSchema(node->op_type(), opset->second, opset->first);
    if (schema == nullptr || !HasUsableInputs(*node) || !HasUsableAttributes(*node)) return;
    try {
      schema->Verify(*node);
      onnx::shape_inference::InferenceContextImpl context(*node, types_, data_, {}, options_);
      schema->GetTypeAndShapeInferenceFunction()(context);
      for (int index = 0; index < node->output_size(); ++index) {
        SetType(node->output(index), *context.getOutputType(index));
      }
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception&) {
      return;
    }
    for (const onnx::AttributeProto& attribute : node->attribute()) {
      if (node->op_type() == "Constant") AddConstant(node->output(0), attribute);
    }
  }

  void Describe(Value* value) const {
    const auto found = types_.find(value->name);
    if (found == types_.end() || value->constant != nullptr) return;
    const Port port = PortOf(value->name, *found->second);
    value->dtype = port.dtype;
    value->dims = port.shape;
  }

 private:
  void SetType(const std::string& name, onnx::TypeProto type) {
    if (name.empty() || type.tensor_type().elem_type() == onnx::TensorProto::UNDEFINED) return;
    if (type.tensor_type().shape().dim_size() > kMaxRank) return;
    if (type.tensor_type().has_shape()) {
      for (auto& dim : *type.mutable_tensor_type()->mutable_shape()->mutable_dim()) {
        if (!dim.has_dim_value() || dim.dim_value() < 0) dim.Clear();
      }
    }
    types_.try_emplace(name, &owned_types_.emplace_back(std::move(type)));
  }

  void AddConstant(const std::string& name, const onnx::TensorProto& tensor) {
    onnx::TypeProto type;
    type.mutable_tensor_type()->set_elem_type(tensor.data_type());
    onnx::TensorShapeProto& shape = *type.mutable_tensor_type()->mutable_shape();
    for (const int64_t extent : tensor.dims()) shape.add_dim()->set_dim_value(extent);
    SetType(name, type);
    const bool is_list = tensor.dims_size() == 1 && tensor.dims(0) <= kLongestList;
    if (tensor.dims().empty() || is_list) data_[name] = &tensor;
  }

  void AddConstant(const std::string& name, const onnx::AttributeProto& value) {
    if (value.has_t()) return AddConstant(name, value.t());
    if (!value.has_i() && value.ints().empty()) return;
    onnx::TensorProto& tensor = owned_data_.emplace_back();
    tensor.set_data_type(onnx::TensorProto::INT64);
    *tensor.mutable_int64_data() = value.ints();
    value.ints().empty() ? tensor.add_int64_data(value.i()) : tensor.add_dims(value.ints_size());
    AddConstant(name, tensor);
  }

  bool HasUsableInputs(const onnx::NodeProto& node) const {
    const OpInfo* info = FindOp(node.op_type());
    for (unsigned lists = info != nullptr ? info->planned_inputs : 0;
         const std::string& name : node.input()) {
      const bool is_list = std::exchange(lists, lists / 2) % 2 == 1;
      if (name.empty()) continue;
      const auto found = types_.find(name);
      if (found == types_.end()) return false;
      // A rule would make an axis for each of its elements.
      const auto is_long = [](const auto& dim) { return dim.dim_value() > kLongestList; };
      if (is_list && std::ranges::any_of(found->second->tensor_type().shape().dim(), is_long)) {
        return false;
      }
    }
    return true;
  }

  static bool HasUsableAttributes(const onnx::NodeProto& node) {
    return std::ranges::all_of(node.attribute(), [&](const onnx::AttributeProto& attribute) {
      return !attribute.has_g() &&
             (attribute.name() != "num_outputs" || attribute.i() == node.output_size());
    });
  }

  onnx::ShapeInferenceOptions options_;
  std::unordered_map<std::string, int> opsets_;
  std::unordered_map<std::string, onnx::TypeProto*> types_;
  std::unordered_map<std::string, const onnx::TensorProto*> data_;
  std::deque<onnx::TypeProto> owned_types_;
  std::deque<onnx::TensorProto> owned_data_;
};

}  // namespace

void InferDims(onnx::ModelProto* model, Graph* graph) {
  Inference inference(*model);
  for (const Node& node : graph->nodes) {
    inference.Visit(model->mutable_graph()->mutable_node(node.source));
  }
  for (Value& value : graph->values) inference.Describe(&value);
}

}  // namespace phi::inline v1::graph
