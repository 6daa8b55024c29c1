//===- SizeAlgebra.cpp - Arithmetic on sizes that may be dynamic ----------===//

#include "SizeAlgebra.h"

#include "ImportError.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static AffineExpr normalize(AffineExpr size) { return SymbolicShapes::normalize(size); }

/// Splits a size in normal form into its variable part and its constant term.
static std::pair<AffineExpr, int64_t> splitOffset(AffineExpr size) {
  auto sum = dyn_cast<AffineBinaryOpExpr>(size);
  if (size.getKind() == AffineExprKind::Add && getStaticSize(sum.getRHS()))
    return {sum.getLHS(), *getStaticSize(sum.getRHS())};
  return {size, 0};
}

void SizeAlgebra::noteNotNegative(AffineExpr size) {
  auto [variable, offset] = splitOffset(size);
  int64_t &bound = scope.lowerBounds.try_emplace(variable, -offset).first->second;
  bound = std::max(bound, -offset);
}

SymbolicShape SizeAlgebra::getShape(Value tensor) {
  SymbolicShape shape = shapes.getShape(tensor);
  for (AffineExpr size : shape)
    noteNotNegative(size);
  return shape;
}

AffineExpr SizeAlgebra::extract(Value tensor, int64_t position) {
  auto indices = llvm::map_to_vector(
      delinearize(position, computeStrides(getTensorType(tensor).getShape())),
      [&](int64_t index) { return builder.asValue(builder.getIndexAttr(index)); });
  Value element = builder.make<tensor::ExtractOp>(tensor, indices);
  if (!element.getType().isInteger(1))
    return getSize(builder.make<arith::IndexCastOp>(builder.getIndexType(), element));
  AffineExpr truth = getSize(builder.make<arith::IndexCastUIOp>(builder.getIndexType(), element));
  noteNotNegative(truth);
  return truth;
}

AffineExpr SizeAlgebra::readElement(Value tensor, int64_t position) {
  if (AffineExpr known = scope.elements.lookup({tensor, position}))
    return known;
  AffineExpr limit = getSize(2 * kMaxElementCount);
  AffineExpr size = min(max(extract(tensor, position), -limit), limit);
  chosenSymbols.insert(size);
  return scope.elements[{tensor, position}] = size;
}

AffineExpr SizeAlgebra::readCount(Value tensor) {
  AffineExpr count = extract(tensor, 0);
  noteNotNegative(count);
  return count;
}

void SizeAlgebra::buildInside(Block *block, function_ref<void()> build) {
  llvm::SaveAndRestore outer(scope);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(block);
  build();
}

SizeAlgebra::Range SizeAlgebra::deriveRange(AffineExpr size) {
  constexpr Range kAnyIndex{double(INT64_MIN), double(INT64_MAX)};
  if (std::optional<int64_t> constant = getStaticSize(size))
    return {double(*constant), double(*constant)};
  if (auto extreme = extremes.find(size); extreme != extremes.end())
    return extreme->second.range;
  auto binary = dyn_cast<AffineBinaryOpExpr>(size);
  if (!binary)
    return kAnyIndex;

  Range a = getRange(binary.getLHS()), b = getRange(binary.getRHS());
  if (size.getKind() == AffineExprKind::Add)
    return {a.low + b.low, a.high + b.high};
  if (size.getKind() == AffineExprKind::Mul) {
    auto [low, high] =
        std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return {low, high};
  }
  if (b.low != b.high || b.low <= 0)
    return kAnyIndex;
  if (size.getKind() == AffineExprKind::Mod)
    return {0, b.low - 1};
  return {std::floor(a.low / b.low), std::ceil(a.high / b.low)};
}

SizeAlgebra::Range SizeAlgebra::getRange(AffineExpr size) {
  Range range = deriveRange(size);
  if (auto bound = scope.lowerBounds.find(size); bound != scope.lowerBounds.end())
    range.low = std::max<double>(range.low, bound->second);
  return range;
}

bool SizeAlgebra::isProvenAtMost(AffineExpr a, AffineExpr b) {
  a = normalize(a);
  b = normalize(b);
  if (getStaticSize(a) && getStaticSize(b))
    return getStaticSize(a) <= getStaticSize(b);
  auto isExtremeOf = [&](AffineExpr size, AffineExpr operand, bool isMax) {
    auto extreme = extremes.find(size);
    return extreme != extremes.end() && extreme->second.isMax == isMax &&
           llvm::is_contained(extreme->second.operands, operand);
  };
  return isExtremeOf(a, b, /*isMax=*/false) || isExtremeOf(b, a, /*isMax=*/true) ||
         getRange(normalize(b - a)).low >= 0;
}

std::optional<int64_t> SizeAlgebra::getUpperBound(AffineExpr size) {
  double bound = getRange(normalize(size)).high;
  return bound <= kMaxElementCount ? std::optional<int64_t>(bound) : std::nullopt;
}

bool SizeAlgebra::isChosen(AffineExpr size) {
  if (chosenSymbols.contains(size))
    return true;
  if (auto extreme = extremes.find(size); extreme != extremes.end())
    return extreme->second.isMax && llvm::all_of(extreme->second.operands, [&](AffineExpr operand) {
             return isChosen(operand);
           });
  auto symbol = dyn_cast<AffineSymbolExpr>(size);
  return symbol && isa<BlockArgument>(shapes.getSource(symbol.getPosition()).value);
}

bool SizeAlgebra::followsFromShapes(AffineExpr size) {
  auto follows = [&](AffineExpr part) { return followsFromShapes(part); };
  if (auto binary = dyn_cast<AffineBinaryOpExpr>(size))
    return follows(binary.getLHS()) && follows(binary.getRHS());
  if (auto extreme = extremes.find(size); extreme != extremes.end())
    return extreme->second.followsFromShapes;
  auto symbol = dyn_cast<AffineSymbolExpr>(size);
  if (!symbol)
    return true;
  Value source = shapes.getSource(symbol.getPosition()).value;
  if (auto quotient = source.getDefiningOp<arith::FloorDivSIOp>())
    return follows(getSize(quotient.getLhs())) && follows(getSize(quotient.getRhs()));
  return isa<BlockArgument>(source) &&
         isa_and_present<FunctionOpInterface>(source.getParentBlock()->getParentOp());
}

bool SizeAlgebra::isDefinedIn(AffineExpr size, Block *block) {
  auto isOutside = [&](AffineExpr part) {
    auto symbol = dyn_cast<AffineSymbolExpr>(part);
    return WalkResult(
        success(!symbol || shapes.getSource(symbol.getPosition()).value.getParentBlock() != block));
  };
  return size.walk(isOutside).wasInterrupted();
}

AffineExpr SizeAlgebra::getExtreme(AffineExpr a, AffineExpr b, bool isMax) {
  a = normalize(a);
  b = normalize(b);
  if (isProvenAtMost(a, b))
    return isMax ? b : a;
  if (isProvenAtMost(b, a))
    return isMax ? a : b;
  if (AffineExpr known = scope.extremeSymbols.lookup({a, b, isMax}))
    return known;

  Value lhs = builder.asValue(materialize(a)), rhs = builder.asValue(materialize(b));
  AffineExpr symbol = shapes.getSize(isMax ? builder.make<arith::MaxSIOp>(lhs, rhs)
                                           : builder.make<arith::MinSIOp>(lhs, rhs));
  auto pick = [&](double x, double y) { return isMax ? std::max(x, y) : std::min(x, y); };
  Range x = getRange(a), y = getRange(b);
  extremes[symbol] = {{a, b},
                      isMax,
                      {pick(x.low, y.low), pick(x.high, y.high)},
                      followsFromShapes(a) && followsFromShapes(b)};
  scope.extremeSymbols[{a, b, isMax}] = symbol;
  scope.extremeSymbols[{b, a, isMax}] = symbol;
  return symbol;
}

AffineExpr SizeAlgebra::isLess(AffineExpr a, AffineExpr b) {
  return isProvenAtMost(b, a) ? getSize(0) : min(max(b - a, getSize(0)), getSize(1));
}

AffineExpr SizeAlgebra::isEqual(AffineExpr a, AffineExpr b) {
  return normalize(1 - isLess(a, b) - isLess(b, a));
}

AffineExpr SizeAlgebra::select(AffineExpr condition, AffineExpr onTrue, AffineExpr onFalse) {
  condition = normalize(condition);
  if (getStaticSize(condition) || onTrue == onFalse)
    return condition != 0 ? onTrue : onFalse;
  AffineExpr &symbol = scope.selections[{condition, onTrue, onFalse}];
  if (symbol)
    return symbol;
  Value holds = buildCondition(condition);
  Value lhs = builder.asValue(materialize(onTrue)), rhs = builder.asValue(materialize(onFalse));
  return symbol = getSize(builder.make<arith::SelectOp>(holds, lhs, rhs));
}

Value SizeAlgebra::buildCondition(AffineExpr size) {
  Value index = builder.asValue(materialize(size));
  return builder.make<arith::CmpIOp>(arith::CmpIPredicate::ne, index,
                                     builder.asValue(builder.getIndexAttr(0)));
}

AffineExpr SizeAlgebra::broadcastChosen(AffineExpr a, AffineExpr b) {
  // The maximum lets more be proven, but is wrong for 0 and 1, which data is likely to give.
  if (followsFromShapes(a) && followsFromShapes(b))
    return max(a, b);
  AffineExpr size = select(a - 1, a, b);
  chosenSymbols.insert(size);
  return size;
}

AffineExpr SizeAlgebra::floorDivide(AffineExpr a, AffineExpr b) {
  // The analysis gives a symbol to a quotient that it cannot follow, and all users must share it.
  AffineExpr quotient = shapes.getSize(materialize(a.floorDiv(b)));
  if (isProvenAtMost(getSize(0), a))
    noteNotNegative(quotient);
  return quotient;
}

OpFoldResult SizeAlgebra::materialize(AffineExpr size) {
  size = normalize(size);
  OpFoldResult &index = scope.materialized[size];
  if (!index)
    index = shapes.materialize(builder, builder.getLoc(), size);
  return index;
}

Sizes SizeAlgebra::materialize(ArrayRef<AffineExpr> sizes) {
  return llvm::map_to_vector(sizes, [&](AffineExpr size) { return materialize(size); });
}

std::pair<SmallVector<int64_t>, SmallVector<Value>>
SizeAlgebra::getMixedSizes(ArrayRef<AffineExpr> sizes) {
  require(!llvm::is_contained(sizes, getSize(ShapedType::kDynamic)), "a size cannot be {0}",
          ShapedType::kDynamic);
  return decomposeMixedValues(materialize(sizes));
}

void SizeAlgebra::checkEqual(AffineExpr a, AffineExpr b, StringRef message) {
  a = normalize(a);
  b = normalize(b);
  if (a == b || !scope.checked.insert({a, b}).second)
    return;
  if (getStaticSize(a) && getStaticSize(b))
    fail("{0}", formatSizeMessage(message, *getStaticSize(a), *getStaticSize(b)));
  Value lhs = builder.asValue(materialize(a)), rhs = builder.asValue(materialize(b));
  CheckSizeOp::create(builder, lhs, rhs, message);
}

void SizeAlgebra::checkAtMost(AffineExpr a, AffineExpr b, StringRef message) {
  if (isProvenAtMost(a, b))
    return;
  Value lhs = builder.asValue(materialize(a)), rhs = builder.asValue(materialize(b));
  CheckSizeOp::create(builder, lhs, rhs, message, /*at_most=*/true);
  noteNotNegative(normalize(b - a));
}
