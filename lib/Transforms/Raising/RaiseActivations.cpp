//===- RaiseActivations.cpp - Recognizes activations ----------------------===//

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include <numbers>

namespace mlir::ng {
#define GEN_PASS_DEF_RAISEACTIVATIONSPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// Whether `value` is `coefficient` times `factors`, in any order and grouping.
static bool isProduct(Value value, double coefficient, SmallVector<Value> factors) {
  constexpr int kMaxTerms = 12;
  double found = 1;
  SmallVector<Value> pending{value};
  for (int visited = 0; !pending.empty(); ++visited) {
    Value term = pending.pop_back_val();
    auto quotient = term.getDefiningOp<DivideOp>();
    if (auto *factor = llvm::find(factors, term); factor != factors.end()) {
      factors.erase(factor);
    } else if (std::optional<double> constant = getSplatValue(term)) {
      found *= *constant;
    } else if (auto product = term.getDefiningOp<MultiplyOp>(); product && visited < kMaxTerms) {
      llvm::append_range(pending, product->getOperands());
    } else if (quotient && getSplatValue(quotient.getRhs())) {
      found /= *getSplatValue(quotient.getRhs());
      pending.push_back(quotient.getLhs());
    } else {
      return false;
    }
  }
  // Constants are written as `f32`, whatever the model's type, but `f64` must keep its digits.
  double tolerance = getElementType(value).isF64() ? 1e-15 : 2e-7;
  return factors.empty() && std::abs(found - coefficient) <= tolerance * coefficient;
}

/// Calls `match` with the operands of a commutative op in both orders, until it gives a value.
template <typename Op>
static Value matchEitherOrder(Value value, function_ref<Value(Value, Value)> match) {
  auto op = value.getDefiningOp<Op>();
  if (!op)
    return nullptr;
  Value found = match(op.getLhs(), op.getRhs());
  return found ? found : match(op.getRhs(), op.getLhs());
}

/// The x of `erf(x / sqrt(2))`.
static Value matchExactCurve(ErfOp erf) {
  if (Operation *scaling = erf.getInput().getDefiningOp())
    for (Value x : scaling->getOperands())
      if (isProduct(erf.getInput(), 1 / std::numbers::sqrt2, {x}))
        return x;
  return nullptr;
}

/// The x of `tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))`.
static Value matchApproximateCurve(TanhOp tanh) {
  return matchEitherOrder<MultiplyOp>(tanh.getInput(), [&](Value sum, Value) -> Value {
    if (!isProduct(tanh.getInput(), std::numbers::sqrt2 * std::numbers::inv_sqrtpi, {sum}))
      return nullptr;
    return matchEitherOrder<AddOp>(sum, [](Value x, Value cubic) {
      return isProduct(cubic, 0.044715, {x, x, x}) ? x : nullptr;
    });
  });
}

static LogicalResult raiseGelu(MultiplyOp op, PatternRewriter &rewriter) {
  // `1 + curve` is one of three factors, so it is at most two products deep.
  SmallVector<Value> candidates(op->getOperands());
  for (Value operand : op->getOperands())
    if (auto inner = operand.getDefiningOp<MultiplyOp>())
      llvm::append_range(candidates, inner->getOperands());
  for (Value sum : candidates) {
    Value curve = matchEitherOrder<AddOp>(
        sum, [](Value curve, Value one) { return getSplatValue(one) == 1 ? curve : nullptr; });
    if (!curve || !isa<FloatType>(getElementType(curve)))
      continue;
    auto erf = curve.getDefiningOp<ErfOp>();
    auto tanh = curve.getDefiningOp<TanhOp>();
    Value x = erf ? matchExactCurve(erf) : tanh ? matchApproximateCurve(tanh) : nullptr;
    if (x && isProduct(op, 0.5, {x, sum})) {
      rewriter.replaceOpWithNewOp<GeluOp>(op, op.getType(), x, /*approximate=*/bool(tanh));
      return success();
    }
  }
  return rewriter.notifyMatchFailure(op, "not x / 2 * (1 + curve(x))");
}

static LogicalResult raiseSilu(MultiplyOp op, PatternRewriter &rewriter) {
  Value x = matchEitherOrder<MultiplyOp>(op, [](Value x, Value gate) {
    auto sigmoid = gate.getDefiningOp<SigmoidOp>();
    return sigmoid && sigmoid.getInput() == x ? x : nullptr;
  });
  if (!x || !isa<FloatType>(getElementType(x)))
    return rewriter.notifyMatchFailure(op, "not x * sigmoid(x) on floats");
  rewriter.replaceOpWithNewOp<SiluOp>(op, op.getType(), x);
  return success();
}

static LogicalResult raiseRelu(MaximumOp op, PatternRewriter &rewriter) {
  // With the zero first, a NaN would pass.
  std::optional<double> floor = getSplatValue(op.getRhs());
  if (floor != 0 || std::signbit(*floor))
    return rewriter.notifyMatchFailure(op, "the second operand is not +0");
  rewriter.replaceOpWithNewOp<ReluOp>(op, op.getType(), op.getLhs());
  return success();
}

static LogicalResult raiseClamp(MinimumOp op, PatternRewriter &rewriter) {
  Operation *inner = op.getLhs().getDefiningOp();
  std::optional<double> low, high = getSplatValue(op.getRhs());
  if (isa_and_present<ReluOp>(inner))
    low = 0;
  else if (isa_and_present<MaximumOp>(inner))
    low = getSplatValue(inner->getOperand(1));
  if (!low || !high || !isa<FloatType>(getElementType(op)))
    return rewriter.notifyMatchFailure(op, "not a float between two constants");
  rewriter.replaceOpWithNewOp<ClampOp>(op, op.getType(), inner->getOperand(0), *low, *high);
  return success();
}

void ng::populateRaiseActivationPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "raise-clamp", raiseClamp);
  addPattern(patterns, "raise-gelu", raiseGelu);
  addPattern(patterns, "raise-relu", raiseRelu);
  addPattern(patterns, "raise-silu", raiseSilu);
}

namespace {
struct RaiseActivationsPass final : ng::impl::RaiseActivationsPassBase<RaiseActivationsPass> {
  using Base::Base;
  void runOnOperation() override {
    applyPatterns(getOperation(), populateRaiseActivationPatterns, disabledPatterns);
  }
};
} // namespace
