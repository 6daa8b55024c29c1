//===- Loops.cpp - What passes ask of a kernel's loops --------------------===//

#include "Loops.h"

#include "ngdialect/Dialect/SymbolicShapes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::ng;

std::optional<vector::CombiningKind> ng::getReductionKind(scf::ForOp loop) {
  if (loop.getNumResults() != 1 || !loop.getRegionIterArg(0).hasOneUse())
    return std::nullopt;
  Operation *combiner = *loop.getRegionIterArg(0).user_begin();
  if (loop.getYieldedValues().front().getDefiningOp() != combiner)
    return std::nullopt;
  return linalg::getCombinerOpKind(combiner);
}

AffineExpr IndexExpressions::get(Value index) {
  MLIRContext *context = index.getContext();
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return getAffineConstantExpr(*constant, context);
  if (auto sum = index.getDefiningOp<arith::AddIOp>()) {
    AffineExpr first = get(sum.getLhs());
    return first + get(sum.getRhs());
  }
  auto apply = index.getDefiningOp<affine::AffineApplyOp>();
  if (!apply)
    return symbols.try_emplace(index, getAffineSymbolExpr(symbols.size(), context)).first->second;
  auto getAll = [&](ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return get(value); });
  };
  return apply.getMap().getResult(0).replaceDimsAndSymbols(getAll(apply.getDimOperands()),
                                                           getAll(apply.getSymbolOperands()));
}

std::optional<int64_t> IndexExpressions::getStride(Value index, Value variable) {
  AffineExpr here = get(index), symbol = get(variable);
  return getStaticSize(SymbolicShapes::normalize(here.replace(symbol, symbol + 1) - here));
}
