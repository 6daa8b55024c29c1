//===- AccumulationOps.cpp - Ops whose steps build on earlier ones --------===//

#include "ngdialect/Dialect/GraphBuilder.h"

using namespace mlir;
using namespace mlir::ng;

/// Such an op keeps its totals in its result, where narrow floats would be rounded at each step.
static void requireCombinable(Type type, ShapeRules &rules) {
  if (isa_and_present<Float16Type, BFloat16Type>(type))
    (void)rules.fail("cannot combine f16 or bf16; convert to f32 first");
}

LogicalResult ScatterOp::inferShapes(Adaptor op, ShapeRules &rules) {
  Type type = rules.getElementType({op.getInput(), op.getUpdates()});
  if (op.getCombiner())
    requireCombinable(type, rules);
  if (type && type.isInteger(1) && op.getCombiner() == Combiner::Sum)
    return rules.fail("cannot sum booleans");
  SymbolicShape shape = rules.getShape(op.getInput(), 2, "input");
  AffineExpr count = rules.getShape(op.getIndices(), 1, "indices").front();
  rules.requireShape(op.getUpdates(), {count, shape.back()}, "updates");
  return rules.addResult(shape, type);
}

LogicalResult CumulateOp::inferShapes(Adaptor op, ShapeRules &rules) {
  Type type = getElementType(op.getInput());
  requireCombinable(type, rules);
  return rules.addResult(rules.getShape(op.getInput(), 3, "input"), type);
}
