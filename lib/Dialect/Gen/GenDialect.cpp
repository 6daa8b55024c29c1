//===- GenDialect.cpp - What the kernel generators work on ----------------===//

#include "ngdialect/Dialect/Gen/GenDialect.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::gen;

#include "ngdialect/Dialect/Gen/GenDialect.cpp.inc"

#define GET_OP_CLASSES
#include "ngdialect/Dialect/Gen/GenOps.cpp.inc"

void GenDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "ngdialect/Dialect/Gen/GenOps.cpp.inc"
      >();
}

LogicalResult MergeOp::inferShapes(Adaptor op, ShapeRules &rules) {
  std::optional<SymbolicShape> shape = rules.getShape(op.getInput());
  (void)rules.addResult(shape, getElementType(op.getPositions()));
  return rules.addResult(shape, getElementType(op.getInput()));
}

std::optional<int64_t> mlir::ng::gen::countRows(Value tensor, int64_t outerRank) {
  auto shape = cast<ShapedType>(tensor.getType()).getShape().drop_front(outerRank).drop_back();
  return ShapedType::isStaticShape(shape) ? std::optional(computeProduct(shape)) : std::nullopt;
}
