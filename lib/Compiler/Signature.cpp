//===- Signature.cpp - A model's inputs and outputs -----------------------===//

#include "Signature.h"

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Dialect/SymbolicShapes.h"
#include "ngdialect/Transforms/TieStates.h"

using namespace mlir;
using namespace mlir::ng;
namespace json = llvm::json;

/// The size of the smallest static axis that the elements of `input` index, if any.
static std::optional<int64_t> findIndexBound(Value input) {
  std::optional<int64_t> bound;
  SmallVector<Value> pending{input};
  while (!pending.empty()) {
    Value indices = pending.pop_back_val();
    for (Operation *user : indices.getUsers()) {
      int64_t size = ShapedType::kDynamic;
      if (auto gather = dyn_cast<GatherOp>(user); gather && gather.getIndices() == indices)
        size = getTensorType(gather.getInput()).getDimSize(gather.getAxis());
      else if (auto lookup = dyn_cast<EmbeddingLookupOp>(user))
        size = getTensorType(lookup.getWeights()).getDimSize(0);
      else if (auto oneHot = dyn_cast<OneHotOp>(user))
        size = oneHot.getDepth();
      else if (user->hasTrait<Rearranges>() || isa<ConvertOp>(user))
        pending.push_back(user->getResult(0));
      if (ShapedType::isStatic(size))
        bound = std::min(size, bound.value_or(size));
    }
  }
  return bound;
}

/// Users' names come from files in any encoding, and JSON holds only UTF-8.
static json::Value toText(StringRef name) { return json::fixUTF8(name); }

static json::Value describeSize(func::FuncOp function, AffineExpr size, SymbolicShapes &shapes) {
  if (auto symbol = dyn_cast<AffineSymbolExpr>(size)) {
    auto [value, axis] = shapes.getSource(symbol.getPosition());
    auto input = dyn_cast<BlockArgument>(value);
    if (input && input.getOwner() == &function.front())
      if (auto names =
              function.getArgAttrOfType<ArrayAttr>(input.getArgNumber(), NgDialect::kDimsAttr))
        if (auto name = cast<StringAttr>(names[*axis]); !name.empty())
          return toText(name);
  }
  return nullptr;
}

void ng::describeSignature(func::FuncOp function, json::Object &metadata) {
  SymbolicShapes shapes;
  auto describe = [&](Value tensor, StringRef name) {
    json::Array shape;
    for (AffineExpr size : shapes.getShape(tensor)) {
      std::optional<int64_t> constant = getStaticSize(size);
      shape.push_back(constant ? *constant : describeSize(function, size, shapes));
    }
    return json::Object{{"name", toText(name)},
                        {"type", getElementTypeName(getElementType(tensor))},
                        {"shape", std::move(shape)}};
  };

  json::Array inputs, outputs, states;
  for (BlockArgument input : function.getArguments()) {
    json::Object description = describe(input, getInputName(function, input.getArgNumber()));
    if (isa<IntegerType>(getElementType(input)))
      if (std::optional<int64_t> bound = findIndexBound(input))
        description["bound"] = *bound;
    inputs.push_back(std::move(description));
    if (Attribute state = function.getArgAttr(input.getArgNumber(), kStateAttr))
      states.push_back(getGrowingAxis(state));
  }
  for (OpOperand &output : function.front().getTerminator()->getOpOperands())
    outputs.push_back(describe(output.get(), getOutputName(function, output.getOperandNumber())));
  metadata["inputs"] = std::move(inputs);
  metadata["outputs"] = std::move(outputs);
  metadata["states"] = std::move(states);

  json::Object properties;
  if (auto entries = function->getParentOp()->getAttrOfType<DictionaryAttr>(kMetadataAttr))
    for (NamedAttribute entry : entries)
      if (auto text = dyn_cast<StringAttr>(entry.getValue()))
        properties[json::fixUTF8(entry.getName())] = toText(text);
  metadata["properties"] = std::move(properties);
}
