#include "phi/graph/exec/convolutions.h"

#include "phi/api/conv.h"

namespace phi::inline v1::graph {
namespace {

// About what oneDNN may generate in code, for each position of a kernel.
constexpr double kCodeBytesPerTap = 1024;

std::optional<DenseTensor> OptionalInput(const KernelContext& arguments, size_t index) {
  const DenseTensor* input = arguments.OptionalInputAt(index);
  return input != nullptr ? std::optional(*input) : std::nullopt;
}

std::string DescribeFusion(const ConvOptions& options) {
  const auto residual_at = [&](Residual place) {
    return options.residual == place ? " + residual" : "";
  };
  return residual_at(Residual::kBeforeActivation) + Describe(options.activation) +
         residual_at(Residual::kAfterActivation);
}

}  // namespace

std::string Describe(const Activation& activation) {
  static const std::map<Activation::Kind, std::string> kNames = {
      {Activation::kRelu, "relu"}, {Activation::kLeakyRelu, "leaky_relu"},
      {Activation::kClip, "clip"}, {Activation::kSigmoid, "sigmoid"},
      {Activation::kSilu, "silu"}, {Activation::kHardSigmoid, "hardsigmoid"},
      {Activation::kGelu, "gelu"}, {Activation::kHardSwish, "hardswish"},
      {Activation::kTanh, "tanh"}, {Activation::kGeluTanh, "gelu_tanh"}};
  return activation.kind == Activation::kNone ? "" : " + " + kNames.at(activation.kind);
}

std::shared_ptr<const ConvWeights> ConvolutionEmitter::Share(ProgramBuilder* program,
                                                             const Convolution& convolution) {
  const auto& [x, w, w_dims, bias, residual, options] = convolution;
  const Constant w_storage = program->ConstantOf(w);
  const Constant bias_storage = bias ? program->ConstantOf(bias) : nullptr;
  Key key{
      w_storage.get(),         w, bias_storage.get(), bias, options.groups, options.window.strides,
      options.window.dilations};
  std::get<1>(key).buffer = std::get<3>(key).buffer = 0;  // Those numbers are one plan's own.
  if (const std::lock_guard lock(mutex_); auto held = weights_[key].lock()) return held;

  program->budget().Spend(w.bytes());
  // It keeps its sources, so that no other tensor can come to lie at their addresses.
  struct Entry {
    Constant w;
    Constant bias;
    ConvWeights weights;
  };
  const std::shared_ptr<Entry> entry(new Entry{
      w_storage, bias_storage,
      ConvWeights(program->contexts().onednn, *program->Evaluate(program->Reshape(w, w_dims)),
                  bias ? std::optional(*program->Evaluate(bias)) : std::nullopt, options)});
  std::shared_ptr<const ConvWeights> weights(entry, &entry->weights);
  const std::lock_guard lock(mutex_);
  weights_[key] = weights;
  if (weights_.size() > 2 * size_after_sweep_) {
    std::erase_if(weights_, [](const auto& other) { return other.second.expired(); });
    size_after_sweep_ = weights_.size();
  }
  return weights;
}

View ConvolutionEmitter::Emit(ProgramBuilder* program, const Convolution& convolution) {
  const auto& [x, w, w_dims, bias, residual, options] = convolution;
  Step step{w_dims.size() == 5 ? "conv3d" : "conv2d", Backend::ONEDNN};
  step.inputs = {program->Dense(x), program->Dense(residual)};
  const View out = program->Allocate(x.dtype, vectorize(ConvOutputShape(x.dims, w_dims, options)));
  if (out.numel() == 0) return out;
  step.outputs = {out};
  step.detail = ToString(w_dims);
  step.element_cost = Product(w_dims, 1, Rank(w_dims)) * Budget::kOperation;

  if (program->ConstantOf(w) != nullptr && (!bias || program->ConstantOf(bias) != nullptr)) {
    program->budget().Spend(Product(w_dims, 2, Rank(w_dims)) * kCodeBytesPerTap);
    const auto prepared = std::make_shared<const PreparedConv>(
        program->contexts().onednn, Share(program, convolution), DenseTensor(x.dtype, x.dims),
        options);
    step.outputs.push_back(program->Allocate(DataType::UINT8, {prepared->workspace_bytes()}));
    step.in_place = prepared->adds_in_place() ? 0b10 : 0;
    step.detail += ' ' + prepared->algorithm();
    step.call = [prepared](KernelContext* arguments) {
      prepared->Run(arguments->GetDeviceContext(), arguments->InputAt(0),
                    OptionalInput(*arguments, 1), arguments->MutableOutputAt(0),
                    arguments->MutableOutputAt(1)->data());
    };
  } else {
    step.inputs.push_back(program->Dense(w).Reshaped(w_dims));
    step.inputs.push_back(program->Dense(bias));
    step.call = [options](KernelContext* arguments) {
      Convolve(arguments->GetDeviceContext(), arguments->InputAt(0), arguments->InputAt(2),
               OptionalInput(*arguments, 3), OptionalInput(*arguments, 1), options,
               arguments->MutableOutputAt(0));
    };
  }
  step.detail += DescribeFusion(options);
  program->Emit(std::move(step));
  return out;
}

}  // namespace phi::inline v1::graph
