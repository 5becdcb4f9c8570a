#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "phi/graph/graph.h"

namespace phi::inline v1::graph {

// A node as its rules read it. Whatever is missing, or of the wrong type, throws.
class Op {
 public:
  Op(const Graph& graph, const Node& node) : graph_(graph), node_(node) {}

  const Graph& graph() const { return graph_; }
  const Node& node() const { return node_; }
  int opset() const { return graph_.opset; }

  int input_count() const { return static_cast<int>(node_.inputs.size()); }
  bool HasInput(int index) const {
    return index < input_count() && node_.inputs[index] != kNoValue;
  }
  bool HasOutput(int index) const;
  const Value& input(int index) const;
  const Value& output(int index = 0) const { return graph_.values[node_.outputs.at(index)]; }
  const Dims& dims(int index = 0) const { return input(index).dims.value(); }
  int rank(int index = 0) const { return Rank(dims(index)); }
  const Dims& out_dims(int index = 0) const { return output(index).dims.value(); }

  // With no fallback, the attribute is required.
  bool Has(std::string_view name) const { return node_.attributes.contains(name); }
  int64_t Int(std::string_view name, std::optional<int64_t> fallback = {}) const;
  float Float(std::string_view name, std::optional<float> fallback = {}) const;
  std::string String(std::string_view name, std::optional<std::string> fallback = {}) const;
  Dims Ints(std::string_view name, std::optional<Dims> fallback = {}) const;
  std::vector<float> Floats(std::string_view name) const;
  Constant Tensor(std::string_view name) const;

  // The elements of a constant input.
  Dims InputInts(int index) const;
  std::vector<double> InputNumbers(int index) const;
  // Throws where an input that holds extents, axes or scales is too long for any tensor's.
  // Bit i of `inputs` stands for input i.
  void CheckListLengths(unsigned inputs) const;
  // What older opsets give as an attribute, and newer ones as an input.
  std::optional<Dims> IntsOrInput(std::string_view name, int index) const;

 private:
  template <typename T>
  T Get(std::string_view name, std::optional<T> fallback) const;

  const Graph& graph_;
  const Node& node_;
};

// Resolves axes that count from the end. Throws on one that is out of range, or repeated.
int CheckAxis(int64_t axis, int rank);
std::vector<int> CheckAxes(const Dims& axes, int rank);

// The value of a float32 constant with one element.
std::optional<float> ScalarOf(const Value& value);

}  // namespace phi::inline v1::graph
