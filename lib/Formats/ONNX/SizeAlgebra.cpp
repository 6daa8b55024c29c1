//===- SizeAlgebra.cpp - Arithmetic on sizes that may be dynamic ----------===//

#include "SizeAlgebra.h"

#include "ImportError.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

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
  int64_t &bound = lowerBounds.try_emplace(variable, -offset).first->second;
  bound = std::max(bound, -offset);
}

SymbolicShape SizeAlgebra::getShape(Value tensor) {
  SymbolicShape shape = shapes.getShape(tensor);
  for (AffineExpr size : shape)
    noteNotNegative(size);
  return shape;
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
  if (auto bound = lowerBounds.find(size); bound != lowerBounds.end())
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

bool SizeAlgebra::isInputDimension(AffineExpr size) {
  if (auto extreme = extremes.find(size); extreme != extremes.end())
    return extreme->second.isMax && llvm::all_of(extreme->second.operands, [&](AffineExpr operand) {
             return isInputDimension(operand);
           });
  auto symbol = dyn_cast<AffineSymbolExpr>(size);
  return symbol && isa<BlockArgument>(shapes.getSource(symbol.getPosition()).value);
}

AffineExpr SizeAlgebra::getExtreme(AffineExpr a, AffineExpr b, bool isMax) {
  a = normalize(a);
  b = normalize(b);
  if (isProvenAtMost(a, b))
    return isMax ? b : a;
  if (isProvenAtMost(b, a))
    return isMax ? a : b;
  if (AffineExpr known = extremeSymbols.lookup({a, b, isMax}))
    return known;

  Value lhs = builder.asValue(materialize(a)), rhs = builder.asValue(materialize(b));
  AffineExpr symbol = shapes.getSize(isMax ? builder.make<arith::MaxSIOp>(lhs, rhs)
                                           : builder.make<arith::MinSIOp>(lhs, rhs));
  auto pick = [&](double x, double y) { return isMax ? std::max(x, y) : std::min(x, y); };
  Range x = getRange(a), y = getRange(b);
  extremes[symbol] = {{a, b}, isMax, {pick(x.low, y.low), pick(x.high, y.high)}};
  extremeSymbols[{a, b, isMax}] = symbol;
  extremeSymbols[{b, a, isMax}] = symbol;
  return symbol;
}

AffineExpr SizeAlgebra::isLess(AffineExpr a, AffineExpr b) {
  return isProvenAtMost(b, a) ? getSize(0) : min(max(b - a, getSize(0)), getSize(1));
}

AffineExpr SizeAlgebra::isEqual(AffineExpr a, AffineExpr b) {
  return normalize(1 - isLess(a, b) - isLess(b, a));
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
  OpFoldResult &index = materialized[size];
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
  if (a == b || !checked.insert({a, b}).second)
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
