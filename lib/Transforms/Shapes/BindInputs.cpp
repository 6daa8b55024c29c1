//===- BindInputs.cpp - Turns inputs into constants -----------------------===//

#include "ngdialect/Transforms/BindInputs.h"

#include "RefineShapes.h"

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/Model.h"

using namespace mlir;
using namespace mlir::ng;

/// The value of each input, or null. Gives the bound inputs their values' shapes.
static FailureOr<SmallVector<ElementsAttr>> assignValues(func::FuncOp function,
                                                         ArrayRef<BoundInput> inputs) {
  SmallVector<ElementsAttr> values(function.getNumArguments());
  for (auto [name, value] : inputs) {
    BlockArgument input = findInput(function, name);
    if (!input)
      return failure();
    auto refuse = [&] {
      return emitError(function.getLoc())
             << "input '" << getInputName(function, input.getArgNumber()) << "' ";
    };
    if (std::exchange(values[input.getArgNumber()], value))
      return refuse() << "is bound twice";
    if (auto type = dyn_cast<TensorType>(input.getType());
        !type || type.getElementType() != value.getElementType())
      return refuse() << "is a " << input.getType() << ", but its value holds "
                      << getElementTypeName(value.getElementType());
    if (failed(refineInput(function, input, value.getShapedType().getShape())))
      return failure();
  }
  return values;
}

LogicalResult ng::bindInputs(ModuleOp module, ArrayRef<BoundInput> inputs) {
  if (inputs.empty())
    return success();
  FailureOr<func::FuncOp> function = getEntryFunction(module);
  if (failed(function))
    return failure();
  module.getContext()->loadDialect<NgDialect>();
  FailureOr<SmallVector<ElementsAttr>> values = assignValues(*function, inputs);
  if (failed(values) || failed(propagateShapes(*function)))
    return failure();

  OpBuilder builder = OpBuilder::atBlockBegin(&function->front());
  BitVector isBound(function->getNumArguments());
  for (auto [position, input, value] : llvm::enumerate(function->getArguments(), *values)) {
    // A default name comes from the position, which is about to change.
    StringAttr name = builder.getStringAttr(getInputName(*function, position));
    function->setArgAttr(position, NgDialect::kNameAttr, name);
    if (!value)
      continue;
    input.replaceAllUsesWith(ConstantOp::create(builder, NameLoc::get(name), value));
    isBound.set(position);
  }
  return function->eraseArguments(isBound);
}
