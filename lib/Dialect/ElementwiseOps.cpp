//===- ElementwiseOps.cpp - Ops that work element by element --------------===//

#include "ngdialect/Dialect/GraphBuilder.h"

#include <numbers>

using namespace mlir;
using namespace mlir::ng;

static std::optional<SymbolicShape> getSharedShape(ValueRange operands, ShapeRules &rules) {
  std::optional<SymbolicShape> shape;
  for (auto [position, operand] : llvm::enumerate(operands))
    rules.mergeInto(shape, operand, "operand " + std::to_string(position));
  return shape;
}

LogicalResult ng::inferElementwise(ValueRange operands, ShapeRules &rules) {
  return rules.addResult(getSharedShape(operands, rules), rules.getElementType(operands));
}

LogicalResult ng::inferComparison(ValueRange operands, ShapeRules &rules) {
  rules.getElementType(operands);
  return rules.addResult(getSharedShape(operands, rules), IntegerType::get(rules.getContext(), 1));
}

LogicalResult SelectOp::inferShapes(Adaptor op, ShapeRules &rules) {
  return rules.addResult(getSharedShape(op.getOperands(), rules),
                         rules.getElementType({op.getOnTrue(), op.getOnFalse()}));
}

LogicalResult BitcastOp::inferShapes(Adaptor op, ShapeRules &rules) {
  Type from = ng::getElementType(op.getInput()), to = op.getElementType();
  if (!from.isIntOrFloat() || !to.isIntOrFloat() ||
      from.getIntOrFloatBitWidth() != to.getIntOrFloatBitWidth())
    return rules.fail("the element types must have the same width");
  return rules.addResult(rules.getShape(op.getInput()), to);
}

LogicalResult ConvertOp::inferShapes(Adaptor op, ShapeRules &rules) {
  return rules.addResult(rules.getShape(op.getInput()), op.getElementType());
}

OpFoldResult ConvertOp::fold(FoldAdaptor) {
  return getInput().getType() == getType() ? getInput() : nullptr;
}

SmallVector<Value> StopGradientOp::expand(GraphBuilder &) { return {getInput()}; }

SmallVector<Value> SiluOp::expand(GraphBuilder &b) {
  return {b.multiply(getInput(), b.make<SigmoidOp>(getInput()))};
}

SmallVector<Value> HardSwishOp::expand(GraphBuilder &b) {
  Value x = getInput();
  Value line = b.add(b.multiply(x, b.splatLike(x, 1.0 / 6)), b.splatLike(x, 0.5));
  return {b.multiply(x, b.make<ClampOp>(line, 0.0, 1.0))};
}

SmallVector<Value> GeluOp::expand(GraphBuilder &b) {
  Value x = getInput();
  auto scale = [&](Value value, double factor) {
    return b.multiply(value, b.splatLike(x, factor));
  };
  Value curve;
  if (getApproximate()) {
    Value cubic = b.add(x, scale(b.multiply(b.multiply(x, x), x), 0.044715));
    curve = b.make<TanhOp>(scale(cubic, std::numbers::sqrt2 * std::numbers::inv_sqrtpi));
  } else {
    curve = b.make<ErfOp>(scale(x, 1 / std::numbers::sqrt2));
  }
  return {b.multiply(scale(x, 0.5), b.add(curve, b.splatLike(x, 1)))};
}

SmallVector<Value> ClampOp::expand(GraphBuilder &b) {
  Value raised = b.make<MaximumOp>(getInput(), b.splatLike(getInput(), getLow()));
  return {b.make<MinimumOp>(raised, b.splatLike(getInput(), getHigh()))};
}

SmallVector<Value> LeakyReluOp::expand(GraphBuilder &b) {
  Value x = getInput();
  Value isPositive = b.make<GreaterOp>(x, b.splatLike(x, 0));
  return {b.make<SelectOp>(isPositive, x, b.multiply(x, b.splatLike(x, getAlpha())))};
}

SmallVector<Value> FloorDivideOp::expand(GraphBuilder &b) {
  Value quotient = b.divide(getLhs(), getRhs());
  Value remainder = b.make<RemainderOp>(getLhs(), getRhs());
  Value zero = b.splatLike(quotient, 0);
  Value signsDiffer =
      b.make<XorOp>(b.make<LessOp>(remainder, zero), b.make<LessOp>(getRhs(), zero));
  Value wasRoundedUp = b.make<AndOp>(b.make<NotEqualOp>(remainder, zero), signsDiffer);
  return {b.subtract(quotient, b.convert(wasRoundedUp, getElementType(quotient)))};
}

SmallVector<Value> ReluBackpropOp::expand(GraphBuilder &b) {
  Value zero = b.splatLike(getLhs(), 0);
  return {b.make<SelectOp>(b.make<GreaterOp>(getLhs(), zero), getRhs(), zero)};
}

SmallVector<Value> SigmoidBackpropOp::expand(GraphBuilder &b) {
  Value sigmoid = b.make<SigmoidOp>(getLhs());
  Value complement = b.subtract(b.splatLike(sigmoid, 1), sigmoid);
  return {b.multiply(b.multiply(getRhs(), sigmoid), complement)};
}
