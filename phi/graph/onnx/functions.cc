#include "phi/graph/onnx/functions.h"

#include <onnx/common/proto_util.h>
#include <onnx/inliner/inliner.h>

#include <algorithm>
#include <map>
#include <optional>

#include "phi/core/enforce.h"
#include "phi/graph/limits.h"
#include "phi/graph/onnx/importer.h"

namespace phi::inline v1::graph {
namespace {

using Nodes = google::protobuf::RepeatedPtrField<onnx::NodeProto>;
using Arguments = google::protobuf::RepeatedPtrField<onnx::AttributeProto>;

// About what a node takes in memory, besides its bytes in the file.
constexpr double kBytesPerNode = 1024;

// What some nodes come to once they are inlined. The counts are too large for integers.
struct Expansion {
  void Add(const Expansion& other, int levels_down) {
    bytes += other.bytes;
    names += other.names;
    references += other.references;
    calls += other.calls;
    depth = std::max(depth, other.depth + levels_down);
  }

  double bytes = 0;
  double names = 0;       // Each may be replaced by a name that a caller passes.
  double references = 0;  // Each is replaced by an attribute that a caller passes.
  double calls = 0;
  int depth = 0;
};

class ExpansionMeter {
 public:
  explicit ExpansionMeter(const onnx::ModelProto& model) : model_(model) {
    for (const onnx::FunctionProto& proto : model.functions()) {
      PADDLE_ENFORCE(functions_.emplace(onnx::GetFunctionImplId(proto), Function{&proto}).second,
                     errors::InvalidArgument("'%s' is defined twice", proto.name()));
    }
  }

  // An upper bound.
  double AddedBytes() {
    Expansion called;
    Measure(model_.graph().node(), 0, &called);
    return called.bytes + called.names * longest_name_ + called.references * largest_argument_;
  }

 private:
  struct Function {
    const onnx::FunctionProto* proto;
    bool entered = false;
    std::optional<Expansion> expansion = {};
  };

  static void CheckNesting(int depth) {
    PADDLE_ENFORCE_LE(depth, kMaxNesting,
                      errors::InvalidArgument("they nest more than %d deep", kMaxNesting));
  }

  // The bytes of the nodes themselves are left to the function that holds them. `called`, if
  // given, receives the part that comes from calls.
  Expansion Measure(const Nodes& nodes, int depth, Expansion* called = nullptr) {
    CheckNesting(depth);
    Expansion total;
    for (const onnx::NodeProto& node : nodes) {
      total.bytes += kBytesPerNode;
      total.names += node.input_size() + node.output_size();
      const auto callee = functions_.find(onnx::GetCalleeId(node));
      for (const onnx::AttributeProto& attribute : node.attribute()) {
        if (!attribute.ref_attr_name().empty()) ++total.references;
        if (callee == functions_.end()) total.Add(MeasureGraphs(attribute, depth + 1, called), 1);
      }
      if (callee == functions_.end()) continue;
      NoteArguments(node.attribute(), depth);
      for (const auto* names : {&node.input(), &node.output()}) {
        for (const std::string& name : *names) longest_name_ = std::max(longest_name_, name.size());
      }
      const Expansion& body = MeasureBody(&callee->second, depth + 1);
      total.Add(body, 1);
      if (called != nullptr) called->Add(body, 1);
    }
    return total;
  }

  Expansion MeasureGraphs(const onnx::AttributeProto& attribute, int depth, Expansion* called) {
    Expansion total;
    const auto add = [&](const onnx::GraphProto& graph) {
      total.Add(Measure(graph.node(), depth, called), 0);
      total.names += graph.input_size() + graph.output_size() + graph.initializer_size();
    };
    if (attribute.has_g()) add(attribute.g());
    std::ranges::for_each(attribute.graphs(), add);
    return total;
  }

  const Expansion& MeasureBody(Function* function, int depth) {
    const onnx::FunctionProto& proto = *function->proto;
    if (!function->expansion) {
      PADDLE_ENFORCE(!std::exchange(function->entered, true),
                     errors::InvalidArgument("'%s' calls itself", proto.name()));
      NoteArguments(proto.attribute_proto(), depth);
      Expansion body = Measure(proto.node(), depth);
      body.bytes += proto.ByteSizeLong();
      body.names += proto.value_info_size();
      ++body.calls;
      function->expansion = body;
    }
    CheckNesting(depth + function->expansion->depth - 1);
    return *function->expansion;
  }

  void NoteArguments(const Arguments& arguments, int depth) {
    for (const onnx::AttributeProto& argument : arguments) {
      // Such a graph could double at each level of calls.
      const Expansion graphs = MeasureGraphs(argument, depth + 1, nullptr);
      PADDLE_ENFORCE(graphs.calls == 0 && graphs.references == 0,
                     errors::InvalidArgument("the graph that is passed as '%s' calls a function, "
                                             "or refers to an attribute",
                                             argument.name()));
      largest_argument_ = std::max(largest_argument_, argument.ByteSizeLong() + graphs.bytes);
    }
  }

  const onnx::ModelProto& model_;
  std::map<std::string, Function> functions_;
  size_t longest_name_ = 0;
  double largest_argument_ = 0;
};

// ONNX lets a function import another opset than its model's where its operators mean the same.
void AdoptOpset(int opset, onnx::FunctionProto* function) {
  const int own = StandardOpset(function->opset_import());
  if (own == opset || own == 0 || opset == 0) return;
  const auto check = [&](const onnx::NodeProto& node) {
    const onnx::ISchemaRegistry& schemas = *onnx::OpSchemaRegistry::Instance();
    PADDLE_ENFORCE(
        !IsStandard(node.domain()) || schemas.GetSchema(node.op_type(), own, "") ==
                                          schemas.GetSchema(node.op_type(), opset, ""),
        errors::InvalidArgument("%s in '%s' is of opset %d, and differs in the model's opset %d",
                                node.op_type(), function->name(), own, opset));
  };
  for (onnx::NodeProto& node : *function->mutable_node()) {
    check(node);
    ForEachSubgraph(&node,
                    [&](onnx::GraphProto* graph) { std::ranges::for_each(graph->node(), check); });
  }
  for (onnx::OperatorSetIdProto& entry : *function->mutable_opset_import()) {
    if (IsStandard(entry.domain())) entry.set_version(opset);
  }
}

}  // namespace

void InlineFunctions(onnx::ModelProto* model) {
  if (model->functions_size() == 0) return;
  PADDLE_ENFORCE_LE(ExpansionMeter(*model).AddedBytes(), kMaxInlinedBytes,
                    errors::InvalidArgument("they expand to over %d MiB", kMaxInlinedBytes >> 20));
  const int opset = StandardOpset(model->opset_import());
  for (onnx::FunctionProto& function : *model->mutable_functions()) AdoptOpset(opset, &function);
  onnx::inliner::InlineLocalFunctions(*model);
}

}  // namespace phi::inline v1::graph
