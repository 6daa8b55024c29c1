//===- Simplify.cpp - Algebraic identities that always hold ---------------===//

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include <cmath>

namespace mlir::ng {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// Whether `x op operand` is `x` for every `x`, NaN and both zeros included.
static bool isNeutral(Operation *op, Value operand) {
  std::optional<double> value = getSplatValue(operand);
  if (isa<MultiplyOp, DivideOp>(op))
    return value == 1;
  if (!isa<AddOp, SubtractOp, OrOp, XorOp>(op) || value != 0)
    return false;
  return !isFloat(operand) || std::signbit(*value) == isa<AddOp>(op);
}

static LogicalResult dropNeutralOperand(Operation *op, PatternRewriter &rewriter) {
  if (op->getNumOperands() != 2)
    return failure();
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  if (isNeutral(op, rhs))
    return replaceWithCast(rewriter, op, lhs);
  if (op->hasTrait<OpTrait::IsCommutative>() && isNeutral(op, lhs))
    return replaceWithCast(rewriter, op, rhs);
  return failure();
}

static LogicalResult absorbIntoZero(Operation *op, PatternRewriter &rewriter) {
  if (!isa<MultiplyOp, AndOp>(op))
    return failure();
  for (Value operand : op->getOperands()) {
    if (getSplatValue(operand) != 0)
      continue;
    if (isFloat(operand))
      return rewriter.notifyMatchFailure(op, "a float may be NaN, infinite or negative");
    return replaceWithCast(rewriter, op, operand);
  }
  return failure();
}

static LogicalResult combineEqualOperands(Operation *op, PatternRewriter &rewriter) {
  if (op->getNumOperands() != 2 || !llvm::all_equal(op->getOperands()))
    return failure();
  Value x = op->getOperand(0);
  if (isa<MaximumOp, MinimumOp, AndOp, OrOp>(op))
    return replaceWithCast(rewriter, op, x);
  if (!isa<SubtractOp, XorOp>(op))
    return failure();
  if (isFloat(x))
    return rewriter.notifyMatchFailure(op, "a float may be NaN or infinite");
  return replaceWithCast(rewriter, op, GraphBuilder(op->getLoc(), rewriter).splatLike(x, 0));
}

/// f(f(x)), for an f that undoes itself or that has nothing left to do.
static LogicalResult dropRepetition(Operation *op, PatternRewriter &rewriter) {
  Operation *inner = op->getOperand(0).getDefiningOp();
  if (!inner || inner->getName() != op->getName())
    return failure();
  if (isa<NegativeOp>(op) || (isa<NotOp>(op) && getElementType(op->getResult(0)).isInteger(1)))
    return replaceWithCast(rewriter, op, inner->getOperand(0));
  if (isa<AbsOp, CeilingOp, FloorOp, ReluOp, RoundOp, SignOp>(op))
    return replaceWithCast(rewriter, op, inner->getResult(0));
  return failure();
}

static LogicalResult selectKnownSide(SelectOp op, PatternRewriter &rewriter) {
  std::optional<double> condition = getSplatValue(op.getCondition());
  if (!condition && op.getOnTrue() != op.getOnFalse())
    return failure();
  return replaceWithCast(rewriter, op, condition == 0 ? op.getOnFalse() : op.getOnTrue());
}

/// Whether `wide` holds every value of `narrow`.
static bool holdsEveryValue(Type wide, Type narrow) {
  auto wideFloat = dyn_cast<FloatType>(wide);
  // Of two float types that are equally wide, neither holds the other.
  if (isa<FloatType>(narrow))
    return wideFloat && wideFloat.getWidth() > narrow.getIntOrFloatBitWidth();
  auto isSigned = [](Type type) { return !type.isUnsignedInteger() && !type.isInteger(1); };
  auto countDigits = [&](Type type) { return type.getIntOrFloatBitWidth() - isSigned(type); };
  if (wideFloat)
    return countDigits(narrow) <= wideFloat.getFPMantissaWidth();
  return countDigits(narrow) <= countDigits(wide) && (isSigned(wide) || !isSigned(narrow));
}

static LogicalResult dropRoundTrip(ConvertOp op, PatternRewriter &rewriter) {
  auto inner = op.getInput().getDefiningOp<ConvertOp>();
  if (!inner || getElementType(inner.getInput()) != op.getElementType())
    return failure();
  if (!holdsEveryValue(inner.getElementType(), op.getElementType()))
    return rewriter.notifyMatchFailure(op, "the type in between does not hold every value");
  return replaceWithCast(rewriter, op, inner.getInput());
}

/// `base` to the power of `exponent`, modulo 2^64.
static uint64_t raiseWrapping(uint64_t base, uint64_t exponent) {
  uint64_t power = 1;
  for (; exponent > 0; exponent /= 2, base *= base)
    power *= exponent % 2 ? base : 1;
  return power;
}

static LogicalResult reduceSplat(ReductionOpInterface op, PatternRewriter &rewriter) {
  Value input = op->getOperand(0);
  std::optional<double> value = getSplatValue(input);
  if (!value || !isa<SumOp, ProductOp>(*op))
    return failure();
  RankedTensorType inputType = getTensorType(input), type = getTensorType(op->getResult(0));
  if (!inputType.hasStaticShape() || !type.hasStaticShape() || inputType.getNumElements() == 0)
    return rewriter.notifyMatchFailure(op, "the input is empty, or its shape is dynamic");
  uint64_t count = inputType.getNumElements() / type.getNumElements();
  bool isSum = isa<SumOp>(*op);

  if (isFloat(input)) {
    // A sum starts at +0, so it is never -0.
    double result = isSum ? 0.0 + *value * double(count) : std::pow(*value, double(count));
    rewriter.replaceOpWithNewOp<ConstantOp>(op, makeSplat(type, result));
    return success();
  }
  if (std::abs(*value) >= 0x1p53)
    return rewriter.notifyMatchFailure(op, "the integer is too large to be known exactly");
  uint64_t element = int64_t(*value);
  APInt result(64, isSum ? element * count : raiseWrapping(element, count));
  rewriter.replaceOpWithNewOp<ConstantOp>(
      op, DenseElementsAttr::get(type, result.trunc(type.getElementTypeBitWidth())));
  return success();
}

static LogicalResult expandSmallPower(PowerOp op, PatternRewriter &rewriter) {
  std::optional<double> exponent = getSplatValue(op.getRhs());
  if (!isFloat(op) || (exponent != 1 && exponent != 2 && exponent != 3))
    return failure();
  if (exponent == 3 && getElementType(op).getIntOrFloatBitWidth() < 32)
    return rewriter.notifyMatchFailure(op, "a narrow float would be rounded twice");
  GraphBuilder b(op.getLoc(), rewriter);
  Value power = op.getLhs();
  for (int factors = 1; factors < *exponent; ++factors)
    power = b.multiply(power, op.getLhs());
  return replaceWithCast(rewriter, op, power);
}

static LogicalResult multiplyByReciprocal(DivideOp op, PatternRewriter &rewriter) {
  std::optional<double> divisor = getSplatValue(op.getRhs());
  if (!isFloat(op) || !divisor)
    return failure();
  if (!FloatAttr::get(getElementType(op), *divisor).getValue().getExactInverse(nullptr))
    return rewriter.notifyMatchFailure(op, "the divisor has no exact reciprocal");
  GraphBuilder b(op.getLoc(), rewriter);
  return replaceWithCast(rewriter, op,
                         b.multiply(op.getLhs(), b.splatLike(op.getLhs(), 1 / *divisor)));
}

void ng::populateSimplifyPatterns(RewritePatternSet &patterns) {
  addPattern<Elementwise>(patterns, "neutral-operand", dropNeutralOperand);
  addPattern<Elementwise>(patterns, "absorbing-zero", absorbIntoZero);
  addPattern<Elementwise>(patterns, "equal-operands", combineEqualOperands);
  addPattern<Elementwise>(patterns, "repeated-op", dropRepetition);
  addPattern(patterns, "known-select", selectKnownSide);
  addPattern(patterns, "convert-round-trip", dropRoundTrip);
  addPattern(patterns, "reduction-of-splat", reduceSplat);
  addPattern(patterns, "small-power", expandSmallPower);
  addPattern(patterns, "exact-reciprocal", multiplyByReciprocal);
}

namespace {
struct SimplifyPass final : ng::impl::SimplifyPassBase<SimplifyPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateSimplifyPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
