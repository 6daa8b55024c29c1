//===- Functions.cpp - Ops that are defined by other ops ------------------===//
//
// A call of one of the model's functions is imported in place. So is a standard op whose definition
// in libonnx is as good as a conversion of our own would be.
//
//===----------------------------------------------------------------------===//

#include "GraphImporter.h"
#include "OpTable.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

#include <onnx/defs/schema.h>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

/// Keeps a chain of calls from overflowing the stack.
constexpr size_t kMaxCallDepth = 100;

namespace {
/// Fits the nodes of a function's body to one call.
class CallBinder {
public:
  CallBinder(const onnx::FunctionProto &function, const onnx::NodeProto &call, ValueRange inputs) {
    for (const auto *list : {&function.attribute_proto(), &call.attribute()})
      for (const onnx::AttributeProto &attribute : *list)
        attributes[attribute.name()] = &attribute;
    for (auto [position, name] : llvm::enumerate(function.input()))
      if (position >= inputs.size() || !inputs[position])
        omittedInputs.insert(name);
  }

  void bind(onnx::NodeProto &node) const {
    for (std::string &input : *node.mutable_input())
      if (omittedInputs.contains(input))
        input.clear();
    google::protobuf::RepeatedPtrField<onnx::AttributeProto> declared;
    declared.Swap(node.mutable_attribute());
    for (onnx::AttributeProto &attribute : declared) {
      if (attribute.ref_attr_name().empty()) {
        if (attribute.has_g())
          for (onnx::NodeProto &inner : *attribute.mutable_g()->mutable_node())
            bind(inner);
        *node.add_attribute() = std::move(attribute);
      } else if (const auto *given = attributes.lookup(attribute.ref_attr_name())) {
        (*node.add_attribute() = *given).set_name(attribute.name());
      }
    }
  }

private:
  llvm::StringMap<const onnx::AttributeProto *> attributes;
  llvm::StringSet<> omittedInputs;
};
} // namespace

Values GraphImporter::importCall(onnx::FunctionProto function, const onnx::NodeProto &call,
                                 ArrayRef<Value> inputs) {
  require(inputs.size() <= size_t(function.input_size()) &&
              call.output_size() <= function.output_size(),
          "the function has only {0} inputs and {1} outputs", function.input_size(),
          function.output_size());
  require(callDepth < kMaxCallDepth, "functions are recursive, or nest more than {0} deep",
          kMaxCallDepth);
  llvm::SaveAndRestore depth(callDepth, callDepth + 1);
  llvm::SaveAndRestore callerValues(values, {});
  llvm::SaveAndRestore callerOpsets(opsets);
  for (const onnx::OperatorSetIdProto &opset : function.opset_import())
    addOpset(opset.domain(), opset.version());
  for (auto [name, input] : llvm::zip(function.input(), inputs))
    values[name] = input;

  CallBinder binder(function, call, inputs);
  for (onnx::NodeProto &node : *function.mutable_node()) {
    binder.bind(node);
    importNode(node);
  }
  // A definition computes only the outputs that the call asks for.
  return llvm::map_to_vector(function.output(),
                             [&](StringRef name) { return values.lookup(name); });
}

Values GraphImporter::importDefinition(const onnx::OpSchema &schema, const onnx::NodeProto &call,
                                       ArrayRef<Value> inputs) {
  onnx::FunctionProto function;
  if (schema.HasContextDependentFunction()) {
    std::vector<onnx::TypeProto> types(inputs.size());
    for (auto [type, input] : llvm::zip_equal(types, inputs))
      if (input)
        exportType(getTensorType(input), type);
    require(schema.BuildContextDependentFunction(onnx::FunctionBodyBuildContextImpl(call, types),
                                                 function),
            "ONNX does not define the op for these inputs and attributes");
  } else {
    const onnx::FunctionProto *body = schema.GetFunction();
    require(body, "this version of the op is not supported");
    function = *body;
  }
  for (const auto &[name, attribute] : schema.attributes())
    if (attribute.default_value.has_type())
      (*function.add_attribute_proto() = attribute.default_value).set_name(name);
  llvm::SaveAndRestore inDefinition(isInDefinition, true);
  return importCall(std::move(function), call, inputs);
}

static Values importByDefinition(OpEmitter &, Node &node) { return node.inlineDefinition(); }

ArrayRef<OpEntry> onnx_import::getDefinedOps() {
  static constexpr OpEntry ops[] = {
      {"Attention", importByDefinition},
      {"BlackmanWindow", importByDefinition},
      {"CausalConvWithState", importByDefinition},
      {"CenterCropPad", importByDefinition},
      {"DynamicQuantizeLinear", importByDefinition},
      {"HammingWindow", importByDefinition},
      {"HannWindow", importByDefinition},
      {"LinearAttention", importByDefinition},
      {"NegativeLogLikelihoodLoss", importByDefinition},
      {"RotaryEmbedding", importByDefinition},
      {"SoftmaxCrossEntropyLoss", importByDefinition},
      {"ai.onnx.preview.FlexAttention", importByDefinition},
  };
  return ops;
}
