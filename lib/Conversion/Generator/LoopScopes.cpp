//===- LoopScopes.cpp - Builds nested loops, and hoists as it goes --------===//

#include "LoopScopes.h"

#include "ngdialect/Dialect/SymbolicShapes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::ng;

LoopScopes::LoopScopes(GraphBuilder &builder) : b(builder) {
  scopes.emplace_back(builder.getInsertionBlock());
}

AffineExpr LoopScopes::getExpr(Value index) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return b.getAffineConstantExpr(*constant);
  auto [entry, isNew] = expressions.try_emplace(index);
  if (!isNew)
    return entry->second;
  if (index.getParentBlock() == scopes.front().block) {
    symbols.push_back(index);
    return entry->second = b.getAffineSymbolExpr(symbols.size() - 1);
  }
  dimensions.push_back(index);
  return entry->second = b.getAffineDimExpr(dimensions.size() - 1);
}

Value LoopScopes::materialize(AffineExpr index) {
  index = SymbolicShapes::normalize(index);
  if (std::optional<int64_t> constant = getStaticSize(index))
    return b.make<arith::ConstantIndexOp>(*constant);
  if (auto dimension = dyn_cast<AffineDimExpr>(index))
    return dimensions[dimension.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(index))
    return symbols[symbol.getPosition()];

  SmallVector<Value> operands;
  for (auto [position, value] : llvm::enumerate(dimensions))
    if (index.isFunctionOfDim(position))
      operands.push_back(value);
  for (auto [position, value] : llvm::enumerate(symbols))
    if (index.isFunctionOfSymbol(position))
      operands.push_back(value);
  AffineMap map = AffineMap::get(dimensions.size(), symbols.size(), index);
  Value value =
      b.make<affine::AffineApplyOp>(compressUnusedSymbols(compressUnusedDims(map)), operands);
  expressions[value] = index;
  return value;
}

SmallVector<Value> LoopScopes::buildLoop(AffineExpr count, ValueRange initial, Body body) {
  if (count == 1)
    return body(b.getAffineConstantExpr(0), initial);
  auto bound = [&](AffineExpr value) {
    return buildAtDepth(0, [&] { return materialize(value); });
  };
  Value zero = bound(b.getAffineConstantExpr(0)), one = bound(b.getAffineConstantExpr(1));
  auto loop = scf::ForOp::create(b, zero, bound(count), one, initial,
                                 [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(loop.getBody());
  scopes.emplace_back(loop.getBody());
  scf::YieldOp::create(b, body(getExpr(loop.getInductionVar()), loop.getRegionIterArgs()));
  scopes.pop_back();
  return loop.getResults();
}

void LoopScopes::buildGuarded(Block *block, function_ref<void()> build) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(block);
  scopes.emplace_back(block, /*isGuarded=*/true);
  build();
  scopes.pop_back();
}

AffineMap LoopScopes::getMap(ArrayRef<AffineExpr> indices) {
  if (indices.empty())
    return b.getEmptyAffineMap();
  return AffineMap::inferFromExprList(indices, b.getContext()).front();
}

size_t LoopScopes::getDepth(ArrayRef<AffineExpr> indices) {
  AffineMap map = getMap(indices);
  auto isNeeded = [&](const Scope &scope) {
    return scope.isGuarded || llvm::any_of(llvm::seq(map.getNumDims()), [&](unsigned position) {
             return dimensions[position].getParentBlock() == scope.block &&
                    map.isFunctionOfDim(position);
           });
  };
  size_t depth = scopes.size() - 1;
  while (depth > 0 && !isNeeded(scopes[depth]))
    --depth;
  return depth;
}

Value LoopScopes::buildAtDepth(size_t depth, function_ref<Value()> build) {
  if (depth + 1 == scopes.size())
    return build();
  SmallVector<Scope> inner(std::make_move_iterator(scopes.begin() + depth + 1),
                           std::make_move_iterator(scopes.end()));
  scopes.truncate(depth + 1);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(inner.front().block->getParentOp());
  Value value = build();
  std::move(inner.begin(), inner.end(), std::back_inserter(scopes));
  return value;
}

Value LoopScopes::getElement(Value tensor, ArrayRef<AffineExpr> position,
                             function_ref<Value()> compute) {
  Position normalized = llvm::map_to_vector(position, SymbolicShapes::normalize);
  std::pair key(tensor, getMap(normalized));
  for (Scope &scope : scopes)
    if (Value element = scope.elements.lookup(key))
      return element;
  size_t depth = getDepth(position);
  Value element = buildAtDepth(depth, compute);
  return scopes[depth].elements[key] = element;
}
