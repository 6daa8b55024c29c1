//===- ReductionOps.cpp - Ops that combine or rank elements ---------------===//

#include "ngdialect/Dialect/GraphBuilder.h"

using namespace mlir;
using namespace mlir::ng;

static std::optional<SymbolicShape> removeAxes(Value input, ArrayRef<int64_t> axes,
                                               ShapeRules &rules) {
  std::optional<SymbolicShape> shape = rules.getShape(input);
  if (succeeded(rules.checkAxes("axis", axes, getKnownRank(input))) && shape)
    for (int64_t axis : llvm::reverse(axes))
      shape->erase(shape->begin() + axis);
  return shape;
}

LogicalResult ng::inferReduction(Value input, ArrayRef<int64_t> axes, ShapeRules &rules) {
  return rules.addResult(removeAxes(input, axes, rules), getElementType(input));
}

LogicalResult ng::inferArgReduction(Value input, int64_t axis, Type indexType, ShapeRules &rules) {
  return rules.addResult(removeAxes(input, axis, rules), indexType);
}

LogicalResult TopKOp::inferShapes(Adaptor op, ShapeRules &rules) {
  if (failed(rules.checkAxes("axis", op.getAxis(), getKnownRank(op.getInput()))))
    return failure();
  std::optional<SymbolicShape> shape = rules.getShape(op.getInput());
  AffineExpr k = rules.getSizes("k", op.getK()).front();
  if (shape && k != 0) {
    AffineExpr &size = (*shape)[op.getAxis()];
    rules.requireAtMost(k, size, "cannot take {} elements from an axis of size {}");
    size = k;
  }
  (void)rules.addResult(shape, op.getIndexType());
  return rules.addResult(shape, getElementType(op.getInput()));
}

LogicalResult DotOp::inferShapes(Adaptor op, ShapeRules &rules) {
  Type type = rules.getElementType(op.getOperands());
  int64_t batch = op.getBatch(), contract = op.getContract();
  if (failed(rules.checkList("batch and contract", {batch, contract}, 2, 0)))
    return failure();
  std::optional<SymbolicShape> lhs = rules.getShape(op.getLhs()), rhs = rules.getShape(op.getRhs());
  for (const std::optional<SymbolicShape> &shape : {lhs, rhs})
    if (shape && int64_t(shape->size()) < batch + contract)
      return rules.fail("an operand of rank " + Twine(shape->size()) + " cannot have " +
                        Twine(batch) + " batch axes and " + Twine(contract) + " contracted axes");
  if (!lhs || !rhs)
    return rules.addResult(std::nullopt, type);

  for (auto [a, b] : llvm::zip(ArrayRef(*lhs).take_back(contract), llvm::drop_begin(*rhs, batch)))
    rules.merge(a, b, "cannot contract an axis of size {} with one of size {}");
  SymbolicShape shape(ArrayRef<AffineExpr>(*lhs).drop_back(contract));
  for (int64_t axis : llvm::seq(batch))
    shape[axis] = rules.merge(shape[axis], (*rhs)[axis], "the operands' batch sizes are {} and {}");
  llvm::append_range(shape, llvm::drop_begin(*rhs, batch + contract));
  return rules.addResult(shape, type);
}
