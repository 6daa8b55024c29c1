//===- Model.cpp - A module as a model ------------------------------------===//

#include "ngdialect/Dialect/Model.h"

#include "ngdialect/Dialect/NgOps.h"

using namespace mlir;
using namespace mlir::ng;

FailureOr<func::FuncOp> ng::getEntryFunction(ModuleOp module) {
  SmallVector<func::FuncOp> candidates;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    if (function.getName() == "main")
      return function;
    if (function.isPublic())
      candidates.push_back(function);
  }
  if (candidates.size() == 1)
    return candidates.front();
  return emitError(module.getLoc())
         << "a model needs a function named @main or exactly one public function, but this has "
         << candidates.size();
}

std::string ng::getInputName(func::FuncOp function, unsigned position) {
  auto name = function.getArgAttrOfType<StringAttr>(position, NgDialect::kNameAttr);
  return name ? name.str() : "input_" + std::to_string(position);
}

std::string ng::getOutputName(func::FuncOp function, unsigned position) {
  auto name = function.getResultAttrOfType<StringAttr>(position, NgDialect::kNameAttr);
  return name ? name.str() : "output_" + std::to_string(position);
}

std::string ng::getNodeLabel(Operation *op) {
  if (StringRef name = getNodeName(op->getLoc()); !name.empty())
    return name.str();
  std::string kind = op->getName().getStringRef().str();
  auto position = op->getLoc()->findInstanceOf<FileLineColLoc>();
  if (!position)
    return kind;
  // Users did not write these, and would not know them.
  bool isGenerated = isa<CheckSizeOp, FusionOp>(op);
  return (isGenerated ? "line " : kind + " at line ") + std::to_string(position.getLine());
}
