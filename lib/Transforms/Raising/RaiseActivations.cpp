//===- RaiseActivations.cpp - Recognizes activations ----------------------===//

#include "Matchers.h"

#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include <numbers>

namespace mlir::ng {
#define GEN_PASS_DEF_RAISEACTIVATIONSPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::raising;

/// Replaces `op` by an `Activation` of `x`, which takes `attributes` too.
template <typename Activation, typename... Attributes>
static LogicalResult replaceWithActivation(PatternRewriter &rewriter, Operation *op, Value x,
                                           Attributes... attributes) {
  return replaceFormula(rewriter, op, x,
                        [&](GraphBuilder &b) { return b.make<Activation>(x, attributes...); });
}

static bool isPositiveZero(Value tensor) {
  std::optional<double> constant = getSplatValue(tensor);
  return constant == 0 && !std::signbit(*constant);
}

/// The x of `x + 1`.
static Value matchOnePlus(Value value) {
  std::optional<WithConstant> sum = matchWithConstant<AddOp>(value);
  return sum && sum->constant == 1 && isFloat(value) ? sum->operand : nullptr;
}

//===----------------------------------------------------------------------===//
// ReLU and its relatives
//===----------------------------------------------------------------------===//

static LogicalResult raiseRelu(MaximumOp op, PatternRewriter &rewriter) {
  if (isPositiveZero(op.getRhs()))
    return replaceWithActivation<ReluOp>(rewriter, op, op.getLhs());
  if (!isPositiveZero(op.getLhs()))
    return failure();
  if (isFloat(op))
    return rewriter.notifyMatchFailure(op, "with the zero first, a NaN passes");
  return replaceWithActivation<ReluOp>(rewriter, op, op.getRhs());
}

/// The x of `x > 0` if `isPositive`, and else of `x < 0`.
static Value matchSignTest(Value condition, bool isPositive) {
  Operation *test = condition.getDefiningOp();
  if (!isa_and_present<GreaterOp, LessOp>(test))
    return nullptr;
  unsigned position = isa<GreaterOp>(test) == isPositive ? 0 : 1;
  return getSplatValue(test->getOperand(1 - position)) == 0 ? test->getOperand(position) : nullptr;
}

static LogicalResult raiseReluBackprop(SelectOp op, PatternRewriter &rewriter) {
  Value x = matchSignTest(op.getCondition(), /*isPositive=*/true), delta = op.getOnTrue();
  if (!x || !isPositiveZero(op.getOnFalse()) || getElementType(x) != getElementType(op) ||
      getElementType(x).isInteger(1))
    return failure();
  if (delta == x)
    return replaceWithActivation<ReluOp>(rewriter, op, x);
  return replaceFormula(rewriter, op, {x, delta},
                        [&](GraphBuilder &b) { return b.make<ReluBackpropOp>(x, delta); });
}

static LogicalResult raiseClamp(MinimumOp op, PatternRewriter &rewriter) {
  Operation *inner = op.getLhs().getDefiningOp();
  std::optional<double> low, high = getSplatValue(op.getRhs());
  if (isa_and_present<ReluOp>(inner))
    low = 0;
  else if (isa_and_present<MaximumOp>(inner))
    low = getSplatValue(inner->getOperand(1));
  if (!low || !high || !isFloat(op))
    return failure();
  return replaceWithActivation<ClampOp>(rewriter, op, inner->getOperand(0), *low, *high);
}

/// The a of `x * a`.
static std::optional<double> matchSlope(Value value, Value x) {
  std::optional<WithConstant> product = matchWithConstant<MultiplyOp>(value);
  if (!product || product->operand != x || !isFloat(x))
    return std::nullopt;
  return product->constant;
}

static LogicalResult raiseLeakyRelu(MaximumOp op, PatternRewriter &rewriter) {
  for (auto [x, scaled] : {std::pair(op.getLhs(), op.getRhs()), {op.getRhs(), op.getLhs()}}) {
    std::optional<double> slope = matchSlope(scaled, x);
    if (!slope)
      continue;
    // A slope of 0 would turn infinity into NaN.
    if (!(*slope > 0 && *slope <= 1))
      return rewriter.notifyMatchFailure(op, "the slope is not in (0, 1]");
    return replaceWithActivation<LeakyReluOp>(rewriter, op, x, *slope);
  }
  return failure();
}

static LogicalResult raiseSelectedLeakyRelu(SelectOp op, PatternRewriter &rewriter) {
  bool testsPositive = matchSignTest(op.getCondition(), /*isPositive=*/true) != nullptr;
  Value x = testsPositive ? op.getOnTrue() : op.getOnFalse();
  std::optional<double> slope = matchSlope(testsPositive ? op.getOnFalse() : op.getOnTrue(), x);
  if (!slope || matchSignTest(op.getCondition(), testsPositive) != x)
    return failure();
  if (!testsPositive && (std::signbit(*slope) || !std::isfinite(*slope)))
    return rewriter.notifyMatchFailure(op, "the slope would change a zero");
  return replaceWithActivation<LeakyReluOp>(rewriter, op, x, *slope);
}

//===----------------------------------------------------------------------===//
// Sigmoid
//===----------------------------------------------------------------------===//

/// The x of `1 + exp(-x)`.
static Value matchSigmoidDivisor(Value value) {
  Value exponent = matchUnary<ExpOp>(matchOnePlus(value));
  if (!exponent)
    return nullptr;
  if (std::optional<WithConstant> product = matchWithConstant<MultiplyOp>(exponent))
    return product->constant == -1 ? product->operand : nullptr;
  return matchUnary<NegativeOp>(exponent);
}

/// The x of `1 / (1 + exp(-x))`.
static Value matchSigmoidFormula(Value value) {
  auto quotient = value.getDefiningOp<DivideOp>();
  if (!quotient || getSplatValue(quotient.getLhs()) != 1)
    return nullptr;
  return matchSigmoidDivisor(quotient.getRhs());
}

static LogicalResult raiseSigmoid(DivideOp op, PatternRewriter &rewriter) {
  Value x = matchSigmoidFormula(op);
  return x ? replaceWithActivation<SigmoidOp>(rewriter, op, x) : failure();
}

/// Removes the first of `terms` that `matches` accepts, and says whether there was one.
static bool takeTerm(SmallVectorImpl<Value> &terms, function_ref<bool(Value)> matches) {
  auto *found = llvm::find_if(terms, matches);
  if (found == terms.end())
    return false;
  terms.erase(found);
  return true;
}

/// The x of a `product` that has the sigmoid's derivative in it, which is then taken out. That is
/// `s * (1 - s)`, or `s * exp(-x) / (1 + exp(-x))`.
static Value takeSigmoidDerivative(Product &product, Value sigmoid) {
  takeTerm(product.factors, [&](Value term) { return term == sigmoid; });
  if (Value x = matchUnary<SigmoidOp>(sigmoid)) {
    auto isComplement = [&](Value term) {
      auto difference = term.getDefiningOp<SubtractOp>();
      return difference && getSplatValue(difference.getLhs()) == 1 &&
             difference.getRhs() == sigmoid;
    };
    return takeTerm(product.factors, isComplement) ? x : nullptr;
  }
  Value x = matchSigmoidFormula(sigmoid);
  if (!x)
    return nullptr;
  Value divisor = sigmoid.getDefiningOp<DivideOp>().getRhs();
  bool isComplete =
      takeTerm(product.divisors, [&](Value term) { return term == divisor; }) &&
      takeTerm(product.factors, [&](Value term) { return term == matchOnePlus(divisor); });
  return isComplete ? x : nullptr;
}

/// The forward value may have other users: the expansion of the backprop op shares it again.
template <typename Op>
static LogicalResult raiseSigmoidBackprop(Op op, PatternRewriter &rewriter) {
  Product whole =
      getProduct(op, [](Value term) { return isShared(term) || matchSigmoidFormula(term); });
  for (Value sigmoid : whole.factors) {
    Product delta = whole;
    Value x = takeSigmoidDerivative(delta, sigmoid);
    if (!x || delta.coefficient != 1 || delta.factors.empty() || !delta.divisors.empty())
      continue;
    GraphBuilder b(op.getLoc(), rewriter);
    Value adjoint = delta.factors.front();
    for (Value factor : llvm::drop_begin(delta.factors))
      adjoint = b.multiply(adjoint, factor);
    return replaceWithCast(rewriter, op, b.make<SigmoidBackpropOp>(x, adjoint));
  }
  return failure();
}

//===----------------------------------------------------------------------===//
// x times a gate
//===----------------------------------------------------------------------===//

static LogicalResult raiseSilu(MultiplyOp op, PatternRewriter &rewriter) {
  Value x = matchEitherOrder<MultiplyOp>(
      op, [](Value x, Value gate) { return matchUnary<SigmoidOp>(gate) == x ? x : nullptr; });
  return x && isFloat(x) ? replaceWithActivation<SiluOp>(rewriter, op, x) : failure();
}

static LogicalResult raiseSiluQuotient(DivideOp op, PatternRewriter &rewriter) {
  if (matchSigmoidDivisor(op.getRhs()) != op.getLhs())
    return failure();
  return replaceWithActivation<SiluOp>(rewriter, op, op.getLhs());
}

template <typename Op>
static LogicalResult raiseHardSwish(Op op, PatternRewriter &rewriter) {
  Product product = getProduct(op);
  if (product.factors.size() != 2)
    return failure();
  Value x = product.factors[0], gate = product.factors[1];
  if (!gate.getDefiningOp<ClampOp>())
    std::swap(x, gate);
  auto clamp = gate.getDefiningOp<ClampOp>();
  if (!clamp || clamp.getLow() != 0 || !(clamp.getHigh() > 0))
    return failure();
  // The gate rises from 0 to `height` between -3 and 3.
  double height = clamp.getHigh();
  std::optional<WithConstant> line = matchWithConstant<AddOp>(clamp.getInput());
  if (!line || !isNear(line->constant, height / 2, x) || !isProduct(line->operand, height / 6, x) ||
      !isProduct(op, 1 / height, {x, gate}))
    return failure();
  return replaceWithActivation<HardSwishOp>(rewriter, op, x);
}

/// The x of `erf(x / sqrt(2))` or of `tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))`.
static Value matchGeluCurve(Value curve) {
  Value erfInput = matchUnary<ErfOp>(curve);
  Value input = erfInput ? erfInput : matchUnary<TanhOp>(curve);
  if (!input)
    return nullptr;
  Product scaled = getProduct(input);
  double scale =
      erfInput ? 1 / std::numbers::sqrt2 : std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  if (scaled.factors.size() != 1 || !isProduct(input, scale, scaled.factors))
    return nullptr;
  if (erfInput)
    return scaled.factors.front();
  return matchEitherOrder<AddOp>(scaled.factors.front(), [](Value x, Value cubic) {
    return isProduct(cubic, 0.044715, {x, x, x}) ? x : nullptr;
  });
}

template <typename Op>
static LogicalResult raiseGelu(Op op, PatternRewriter &rewriter) {
  for (Value gate : getProduct(op).factors) {
    Value curve = matchOnePlus(gate);
    Value x = curve ? matchGeluCurve(curve) : nullptr;
    if (x && isProduct(op, 0.5, {x, gate}))
      return replaceWithActivation<GeluOp>(rewriter, op, x,
                                           /*approximate=*/isa<TanhOp>(curve.getDefiningOp()));
  }
  return failure();
}

void ng::populateRaiseActivationPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "raise-clamp", raiseClamp);
  addPattern(patterns, "raise-gelu", raiseGelu<DivideOp>);
  addPattern(patterns, "raise-gelu", raiseGelu<MultiplyOp>);
  addPattern(patterns, "raise-hard-swish", raiseHardSwish<DivideOp>);
  addPattern(patterns, "raise-hard-swish", raiseHardSwish<MultiplyOp>);
  addPattern(patterns, "raise-leaky-relu", raiseLeakyRelu);
  addPattern(patterns, "raise-relu", raiseRelu);
  addPattern(patterns, "raise-relu-backprop", raiseReluBackprop);
  addPattern(patterns, "raise-selected-leaky-relu", raiseSelectedLeakyRelu);
  addPattern(patterns, "raise-sigmoid", raiseSigmoid);
  addPattern(patterns, "raise-sigmoid-backprop", raiseSigmoidBackprop<MultiplyOp>);
  addPattern(patterns, "raise-sigmoid-backprop", raiseSigmoidBackprop<NegativeOp>);
  addPattern(patterns, "raise-silu", raiseSilu);
  addPattern(patterns, "raise-silu", raiseSiluQuotient);
}

namespace {
struct RaiseActivationsPass final : ng::impl::RaiseActivationsPassBase<RaiseActivationsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateRaiseActivationPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
