// Edits models field by field. Most edits of their bytes only break Protobuf's framing.

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <random>
#include <string>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t most);

namespace phi::test {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  size_t Below(size_t bound) { return random_() % bound; }

  void Edit(onnx::ModelProto* model) {
    places_.clear();
    Collect(model);
    if (places_.empty()) return;
    const Place place = places_[Below(places_.size())];
    Below(4) == 0 ? Restructure(place) : Change(place);
  }

  // Feeds the first output of `model` to the first input of `next`.
  void Chain(onnx::ModelProto next, onnx::ModelProto* model) {
    onnx::GraphProto& head = *model->mutable_graph();
    onnx::GraphProto& tail = *next.mutable_graph();
    if (head.output().empty() || tail.input().empty()) return;
    const std::string joint = tail.input(0).name();
    const std::string prefix(1, static_cast<char>('a' + Below(26)));
    const auto rename = [&](std::string* name) {
      if (!name->empty()) *name = *name == joint ? head.output(0).name() : prefix + *name;
    };
    tail.mutable_input()->DeleteSubrange(0, 1);
    for (auto& port : *tail.mutable_input()) rename(port.mutable_name());
    for (auto& port : *tail.mutable_output()) rename(port.mutable_name());
    for (auto& tensor : *tail.mutable_initializer()) rename(tensor.mutable_name());
    for (auto& node : *tail.mutable_node()) {
      for (std::string& name : *node.mutable_input()) rename(&name);
      for (std::string& name : *node.mutable_output()) rename(&name);
    }
    head.clear_output();
    head.MergeFrom(tail);
  }

  // Makes an input a constant, so that what reads it is folded.
  void Freeze(onnx::GraphProto* graph) {
    if (graph->input().empty()) return;
    const onnx::ValueInfoProto& input = graph->input(static_cast<int>(Below(graph->input_size())));
    onnx::TensorProto tensor;
    double count = 1;
    for (const auto& dim : input.type().tensor_type().shape().dim()) {
      tensor.add_dims(dim.dim_value());
      count *= static_cast<double>(dim.dim_value());
    }
    if (!(count >= 0 && count <= 256)) return;
    tensor.set_name(input.name());
    tensor.set_data_type(onnx::TensorProto::FLOAT);
    tensor.mutable_raw_data()->resize(static_cast<size_t>(count) * sizeof(float));
    *graph->add_initializer() = tensor;
  }

 private:
  // One value that is set. The index is negative where the field is not repeated.
  struct Place {
    Message* message;
    const FieldDescriptor* field;
    int index;
  };

  void Collect(Message* message) {
    const auto& fields = *message->GetReflection();
    std::vector<const FieldDescriptor*> present;
    fields.ListFields(*message, &present);
    for (const FieldDescriptor* field : present) {
      const int count = field->is_repeated() ? fields.FieldSize(*message, field) : 0;
      for (int index = field->is_repeated() ? 0 : -1; index < count; ++index) {
        places_.push_back({message, field, index});
        if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) Collect(Child(places_.back()));
      }
    }
  }

  static Message* Child(const Place& place) {
    const auto& [message, field, index] = place;
    const auto& fields = *message->GetReflection();
    return index < 0 ? fields.MutableMessage(message, field)
                     : fields.MutableRepeatedMessage(message, field, index);
  }

  static std::string Text(const Place& place) {
    const auto& [message, field, index] = place;
    const auto& fields = *message->GetReflection();
    return index < 0 ? fields.GetString(*message, field)
                     : fields.GetRepeatedString(*message, field, index);
  }

  int64_t AnyInteger() {
    if (Below(3) != 0) return static_cast<int64_t>(Below(Below(4) == 0 ? 30 : 8)) - 2;
    const uint64_t near_power = (uint64_t{1} << Below(64)) + Below(3) - 1;
    return static_cast<int64_t>(Below(4) == 0 ? -near_power : near_power);
  }

  float AnyFloat() {
    using Limits = std::numeric_limits<float>;
    constexpr float kEdges[] = {Limits::quiet_NaN(), Limits::infinity(), Limits::denorm_min(),
                                Limits::lowest()};
    if (Below(4) == 0) return kEdges[Below(std::size(kEdges))];
    return static_cast<float>(AnyInteger()) / (Below(2) == 0 ? 1 : static_cast<float>(random_()));
  }

  std::string AnyTextFor(const Place& place) {
    std::string text = Text(place);
    const auto overwrite = [&](auto number) {
      std::memcpy(&text[Below(text.size() / sizeof number) * sizeof number], &number,
                  sizeof number);
    };
    if (place.field->name() == "raw_data" && text.size() >= sizeof(float)) {
      text.size() >= sizeof(int64_t) && Below(3) != 0 ? overwrite(AnyInteger())
                                                      : overwrite(AnyFloat());
      return text;
    }
    if (Below(3) == 0) {
      const size_t size = text.size();
      text.resize(size + 16);
      text.resize(LLVMFuzzerMutate(text.data(), size, text.size()));
      return text;
    }
    // Another name of the model rewires it.
    std::ranges::shuffle(places_, random_);
    return Text(*std::ranges::find(places_, place.field->type(),
                                   [](const Place& other) { return other.field->type(); }));
  }

  template <typename T>
  static void Set(const Place& place, T value, auto set_single, auto set_repeated) {
    const auto& [message, field, index] = place;
    const auto* fields = message->GetReflection();
    index < 0 ? (fields->*set_single)(message, field, value)
              : (fields->*set_repeated)(message, field, index, value);
  }

  void Change(const Place& place) {
    using google::protobuf::Reflection;
    const auto& [message, field, index] = place;
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT32:
        return Set<int32_t>(place, AnyInteger(), &Reflection::SetInt32,
                            &Reflection::SetRepeatedInt32);
      case FieldDescriptor::CPPTYPE_INT64:
        return Set(place, AnyInteger(), &Reflection::SetInt64, &Reflection::SetRepeatedInt64);
      case FieldDescriptor::CPPTYPE_FLOAT:
        return Set(place, AnyFloat(), &Reflection::SetFloat, &Reflection::SetRepeatedFloat);
      case FieldDescriptor::CPPTYPE_ENUM:
        return Set<int>(place, Below(15), &Reflection::SetEnumValue,
                        &Reflection::SetRepeatedEnumValue);
      case FieldDescriptor::CPPTYPE_STRING:
        return index < 0 ? message->GetReflection()->SetString(message, field, AnyTextFor(place))
                         : message->GetReflection()->SetRepeatedString(message, field, index,
                                                                       AnyTextFor(place));
      default:
        return Restructure(place);
    }
  }

  // Removes the value, or adds one after it.
  void Restructure(const Place& place) {
    const auto& [message, field, index] = place;
    const auto& fields = *message->GetReflection();
    if (index < 0) return fields.ClearField(message, field);
    const bool adds = Below(2) == 0;
    if (adds && field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
      fields.AddMessage(message, field)->CopyFrom(*Child(place));
    } else if (adds && field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
      fields.AddString(message, field, AnyTextFor(place));
    } else if (adds && field->cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
      fields.AddInt64(message, field, AnyInteger());
    } else {
      fields.SwapElements(message, field, index, fields.FieldSize(*message, field) - 1);
      fields.RemoveLast(message, field);
    }
  }

  std::minstd_rand random_;
  std::vector<Place> places_;
};

// Zero where it does not fit.
size_t Write(const onnx::ModelProto& model, char* data, size_t most) {
  const size_t size = model.ByteSizeLong();
  return size <= most && model.SerializeToArray(data, static_cast<int>(size)) ? size : 0;
}

}  // namespace
}  // namespace phi::test

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t most, unsigned seed) {
  phi::test::Mutator mutator(seed);
  onnx::ModelProto model;
  if (mutator.Below(8) == 0 || !model.ParseFromArray(data, static_cast<int>(size))) {
    return LLVMFuzzerMutate(data, size, most);
  }
  mutator.Below(16) == 0 ? mutator.Freeze(model.mutable_graph()) : mutator.Edit(&model);
  return phi::test::Write(model, data, most);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const char* first, size_t first_size,
                                            const char* second, size_t second_size, char* out,
                                            size_t most, unsigned seed) {
  onnx::ModelProto model;
  onnx::ModelProto next;
  if (!model.ParseFromArray(first, static_cast<int>(first_size)) ||
      !next.ParseFromArray(second, static_cast<int>(second_size))) {
    return 0;
  }
  phi::test::Mutator(seed).Chain(std::move(next), &model);
  return phi::test::Write(model, out, most);
}
