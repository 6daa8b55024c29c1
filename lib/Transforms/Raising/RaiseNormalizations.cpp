//===- RaiseNormalizations.cpp - Recognizes softmax and the norms ---------===//

#include "Hoister.h"
#include "Matchers.h"

#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

namespace mlir::ng {
#define GEN_PASS_DEF_RAISENORMALIZATIONSPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::raising;

//===----------------------------------------------------------------------===//
// Softmax
//===----------------------------------------------------------------------===//

namespace {
struct Softmax {
  Value logits;
  ArrayRef<int64_t> axes;
};
} // namespace

/// Matches `total` with `sum(exp(x - max(x)))`, and `shifted` with the difference in it. Without
/// the maximum, an infinite logit would leave numbers where `ng.softmax` gives NaN.
static std::optional<Softmax> matchSoftmaxTotal(const Spread &total, Value shifted) {
  auto sum = matchSpreadReduction<SumOp>(total);
  auto difference = shifted ? shifted.getDefiningOp<SubtractOp>() : nullptr;
  if (!sum || !difference || !isFloat(shifted) || matchUnary<ExpOp>(sum.getInput()) != shifted)
    return std::nullopt;
  auto max = matchSpreadReduction<MaxOp>(Spread(difference.getRhs()));
  if (!max || max.getInput() != difference.getLhs() || max.getAxes() != sum.getAxes())
    return std::nullopt;
  return Softmax{max.getInput(), max.getAxes()};
}

template <typename Op>
static LogicalResult raiseSoftmax(Op op, PatternRewriter &rewriter) {
  SpreadProduct product = getSpreadProduct(op);
  if (product.coefficient != 1 || product.factors.size() != 1 || product.divisors.size() != 1)
    return failure();
  std::optional<Softmax> softmax = matchSoftmaxTotal(
      product.divisors.front(), matchUnary<ExpOp>(product.factors.front().getFull()));
  if (!softmax)
    return failure();
  return replaceFormula(rewriter, op, softmax->logits, [&](GraphBuilder &b) {
    return b.make<SoftmaxOp>(softmax->logits, softmax->axes);
  });
}

/// Matches `log(softmax(x))`, or `shifted - log(sum(exp(shifted)))`.
static std::optional<Softmax> matchLogSoftmax(Value value) {
  if (Value probabilities = matchUnary<LogOp>(value))
    if (auto softmax = probabilities.getDefiningOp<SoftmaxOp>())
      return Softmax{softmax.getInput(), softmax.getAxes()};
  auto difference = value.getDefiningOp<SubtractOp>();
  if (!difference)
    return std::nullopt;
  Spread logarithm(difference.getRhs());
  Value total = matchUnary<LogOp>(logarithm.getSource());
  return total ? matchSoftmaxTotal(logarithm.follow(total), difference.getLhs()) : std::nullopt;
}

static LogicalResult raiseSoftmaxCrossEntropy(SumOp op, PatternRewriter &rewriter) {
  Product product = getProduct(op.getInput());
  if (product.factors.size() != 2 || !product.divisors.empty() ||
      std::abs(product.coefficient) != 1 || op.getAxes().empty())
    return failure();
  Value labels = product.factors[0], logarithm = product.factors[1];
  if (!matchLogSoftmax(logarithm))
    std::swap(labels, logarithm);
  std::optional<Softmax> softmax = matchLogSoftmax(logarithm);
  if (!softmax)
    return failure();
  bool isOverAllAxes = softmax->axes.empty() && getRank(op) == 0;
  if (softmax->axes != op.getAxes() && !isOverAllAxes)
    return rewriter.notifyMatchFailure(op, "the sum and the softmax are over different axes");

  auto negation = op->hasOneUse() ? dyn_cast<NegativeOp>(*op->user_begin()) : nullptr;
  bool isNegated = (product.coefficient < 0) != (negation != nullptr);
  Operation *last = negation ? negation.getOperation() : op.getOperation();
  return replaceFormula(rewriter, last, {softmax->logits, labels}, [&](GraphBuilder &b) {
    Value loss = b.make<SoftmaxCrossEntropyOp>(softmax->logits, labels, op.getAxes());
    return isNegated ? loss : b.make<NegativeOp>(loss);
  });
}

//===----------------------------------------------------------------------===//
// Statistics
//===----------------------------------------------------------------------===//

/// Flattens the product that makes a statistic. A second round gets past the reshapes that keep the
/// reduced axes of a mean.
static std::optional<SpreadProduct> getStatisticProduct(const Spread &statistic) {
  SpreadProduct product{1, {statistic}, {}};
  for (int round = 0; round < 2; ++round)
    for (const Spread &term : std::exchange(product.factors, {})) {
      Product inner = getProduct(term.getSource(), [](Value) { return false; });
      if (!inner.divisors.empty())
        return std::nullopt;
      product.coefficient *= inner.coefficient;
      for (Value factor : inner.factors)
        product.factors.push_back(term.follow(factor));
    }
  return product;
}

/// The sum in `statistic`, if `weight * statistic` is the `power` of a mean.
static SumOp matchMean(const Spread &statistic, size_t power = 1, double weight = 1) {
  std::optional<SpreadProduct> product = getStatisticProduct(statistic);
  if (!product || product->factors.size() != power)
    return nullptr;
  auto sum = matchSpreadReduction<SumOp>(product->factors.front());
  if (!sum || matchSpreadReduction<SumOp>(product->factors.back()) != sum)
    return nullptr;
  double count = 1;
  for (int64_t axis : sum.getAxes()) {
    if (getTensorType(sum.getInput()).isDynamicDim(axis))
      return nullptr;
    count *= getTensorType(sum.getInput()).getDimSize(axis);
  }
  return isNear(weight * product->coefficient * std::pow(count, power), 1, sum) ? sum : nullptr;
}

/// The sum in `statistic`, if `weight * statistic` is `mean(x^2)`.
static SumOp matchMeanSquare(const Spread &statistic, Value x, double weight = 1) {
  SumOp sum = matchMean(statistic, /*power=*/1, weight);
  return sum && isProduct(sum.getInput(), 1, {x, x}) ? sum : nullptr;
}

/// Whether `statistic` is the variance of what `total` sums up, which less its mean is `centered`.
static bool isVariance(const Spread &statistic, SumOp total, Value centered) {
  auto hasSameAxes = [&](SumOp sum) { return sum && sum.getAxes() == total.getAxes(); };
  if (hasSameAxes(matchMeanSquare(statistic, centered)))
    return true;
  std::optional<SpreadProduct> product = getStatisticProduct(statistic);
  if (!product || product->factors.size() != 1)
    return false;
  const Spread &term = product->factors.front();
  auto difference = term.getSource().getDefiningOp<SubtractOp>();
  if (!difference)
    return false;
  double weight = product->coefficient;
  SumOp squared = matchMean(term.follow(difference.getRhs()), /*power=*/2, weight);
  return hasSameAxes(squared) && squared.getInput() == total.getInput() &&
         hasSameAxes(matchMeanSquare(term.follow(difference.getLhs()), total.getInput(), weight));
}

//===----------------------------------------------------------------------===//
// Norms
//===----------------------------------------------------------------------===//

constexpr int64_t kChannelAxis = 1;

namespace {
/// `subject / sqrt(variance + epsilon) * coefficient * scale`
struct Quotient {
  /// Whether the factors besides the subject make a parameter along `axes`.
  bool hasScaleAlong(ArrayRef<int64_t> axes) const {
    ArrayRef<int64_t> shape = getTensorType(subject).getShape();
    return llvm::none_of(axes, [&](int64_t axis) { return ShapedType::isDynamic(shape[axis]); }) &&
           (!scale || scale->isParameter(axes));
  }

  Value buildSplat(GraphBuilder &b, ArrayRef<int64_t> axes, double value) const {
    Sizes sizes = llvm::map_to_vector(axes, [&](int64_t axis) { return b.getSize(subject, axis); });
    return b.splat(sizes, getElementType(subject), value);
  }

  Value buildScale(GraphBuilder &b, ArrayRef<int64_t> axes) const {
    if (!scale)
      return buildSplat(b, axes, coefficient);
    Value parameter = scale->buildParameter(b, axes);
    return coefficient == 1 ? parameter : b.multiply(parameter, buildSplat(b, axes, coefficient));
  }

  SmallVector<Value> withScale(SmallVector<Value> inputs) const {
    if (scale)
      inputs.push_back(scale->getSource());
    return inputs;
  }

  Value subject;
  Spread variance;
  double epsilon, coefficient;
  std::optional<Spread> scale;
};
} // namespace

static bool areTrailing(ArrayRef<int64_t> axes, Value tensor) {
  return axes.front() + std::ssize(axes) == getRank(tensor);
}

static LogicalResult raiseBatchNormTraining(Operation *op, const Quotient &quotient, Value x,
                                            const Spread &spreadMean, PatternRewriter &rewriter) {
  for (const Spread &statistic : {spreadMean, quotient.variance})
    if (!statistic.isParameter(kChannelAxis) ||
        statistic.getSource().getParentBlock() != op->getBlock())
      return rewriter.notifyMatchFailure(op, "a statistic is not a vector in the same block");
  Value mean = spreadMean.getSource(), variance = quotient.variance.getSource();
  if (hasSharedIntermediate({op->getResult(0), mean, variance}, quotient.withScale({x})))
    return rewriter.notifyMatchFailure(op, "an intermediate value has another user");
  Operation *first = mean.getDefiningOp()->isBeforeInBlock(variance.getDefiningOp())
                         ? mean.getDefiningOp()
                         : variance.getDefiningOp();
  Hoister hoister(first);
  if (failed(hoister.require(quotient.withScale({}))) || hoister.moves(mean) ||
      hoister.moves(variance))
    return rewriter.notifyMatchFailure(op, "the scale is not known before the statistics");

  hoister.hoist(rewriter);
  GraphBuilder b(op->getLoc(), first, rewriter.getListener());
  Value scale = quotient.buildScale(b, kChannelAxis);
  auto norm = BatchNormTrainingOp::create(b, x, scale, b.splatLike(scale, 0), quotient.epsilon);
  for (auto [statistic, result] :
       {std::pair<Value, Value>(mean, norm.getMean()), {variance, norm.getVariance()}})
    rewriter.replaceAllUsesWith(
        statistic, b.castTo(b.reshape(result, b.getSizes(statistic)), statistic.getType()));
  return replaceWithCast(rewriter, op, norm.getOutput());
}

/// Raises a quotient whose subject is `x - mean`.
static LogicalResult raiseCenteredNorm(Operation *op, const Quotient &quotient, Value x,
                                       const Spread &mean, PatternRewriter &rewriter) {
  bool hasChannels = getRank(x) > kChannelAxis && quotient.hasScaleAlong(kChannelAxis);
  SumOp total = matchMean(mean);
  if (total && total.getInput() == x && isVariance(quotient.variance, total, quotient.subject)) {
    ArrayRef<int64_t> axes = total.getAxes();
    if (areTrailing(axes, x) && quotient.hasScaleAlong(axes))
      return replaceFormula(rewriter, op, quotient.withScale({x}), [&](GraphBuilder &b) {
        Value scale = quotient.buildScale(b, axes);
        return b.make<LayerNormOp>(x, scale, b.splatLike(scale, 0), axes.front(), quotient.epsilon);
      });
    if (hasChannels && llvm::equal(axes, getOtherAxes(getRank(x), kChannelAxis)))
      return raiseBatchNormTraining(op, quotient, x, mean, rewriter);
    return rewriter.notifyMatchFailure(op, "no norm has these axes for its statistics and scale");
  }
  if (!hasChannels || !mean.isParameter(kChannelAxis) ||
      !quotient.variance.isParameter(kChannelAxis))
    return failure();
  SmallVector<Value> inputs{x, mean.getSource(), quotient.variance.getSource()};
  return replaceFormula(rewriter, op, quotient.withScale(inputs), [&](GraphBuilder &b) {
    Value scale = quotient.buildScale(b, kChannelAxis);
    Value bias = b.splatLike(scale, 0), givenMean = mean.buildParameter(b, kChannelAxis);
    return b.make<BatchNormInferenceOp>(x, scale, bias, givenMean,
                                        quotient.variance.buildParameter(b, kChannelAxis),
                                        quotient.epsilon);
  });
}

static LogicalResult raiseQuotient(Operation *op, const Quotient &quotient,
                                   PatternRewriter &rewriter) {
  Value subject = quotient.subject;
  auto difference = subject.getDefiningOp<SubtractOp>();
  if (difference && hasKnownRanks(difference) &&
      succeeded(raiseCenteredNorm(op, quotient, difference.getLhs(), Spread(difference.getRhs()),
                                  rewriter)))
    return success();
  SumOp energy = matchMeanSquare(quotient.variance, subject);
  if (!energy || !areTrailing(energy.getAxes(), subject) ||
      !quotient.hasScaleAlong(energy.getAxes()))
    return failure();
  return replaceFormula(rewriter, op, quotient.withScale({subject}), [&](GraphBuilder &b) {
    return b.make<RmsNormOp>(subject, quotient.buildScale(b, energy.getAxes()),
                             energy.getAxes().front(), quotient.epsilon);
  });
}

/// The norm starts without a bias, and perhaps with a scale of 1. Those that follow join it next.
template <typename Op>
static LogicalResult raiseNorm(Op op, PatternRewriter &rewriter) {
  SpreadProduct product = getSpreadProduct(op);
  if (product.divisors.size() != 1 || product.factors.size() > 2)
    return failure();
  const Spread &deviation = product.divisors.front();
  Value radicand = matchUnary<SqrtOp>(deviation.getSource());
  if (!radicand)
    return failure();
  Spread sum = deviation.follow(radicand);
  std::optional<WithConstant> terms = matchWithConstant<AddOp>(sum.getSource());
  Spread variance = terms ? sum.follow(terms->operand) : sum;
  for (auto [position, subject] : llvm::enumerate(product.factors)) {
    Quotient quotient{subject.getFull(), variance, terms ? terms->constant : 0, product.coefficient,
                      std::nullopt};
    if (product.factors.size() == 2)
      quotient.scale = product.factors[1 - position];
    if (quotient.subject && succeeded(raiseQuotient(op, quotient, rewriter)))
      return success();
  }
  return failure();
}

// Where all norms have their parameters. `ng.rms_norm` has no bias.
constexpr unsigned kScalePosition = 1, kBiasPosition = 2;

/// The axes of the parameters, if `value` is the output of a norm.
static std::optional<SmallVector<int64_t>> getParameterAxes(Value value) {
  Operation *norm = value.getDefiningOp();
  if (!norm || value != norm->getResult(0) || !hasKnownRanks(norm))
    return std::nullopt;
  if (isa<BatchNormInferenceOp, BatchNormTrainingOp>(norm))
    return SmallVector<int64_t>{kChannelAxis};
  if (isa<LayerNormOp, RmsNormOp>(norm))
    return getAxisRange(getRank(value) - getRank(norm->getOperand(kScalePosition)), getRank(value));
  return std::nullopt;
}

/// Whether `norm` has a parameter at `position`, and from there on only ones that do nothing.
static bool isNeutralFrom(Operation *norm, unsigned position) {
  bool hasBias = !isa<RmsNormOp>(norm);
  if (hasBias && getSplatValue(norm->getOperand(kBiasPosition)) != 0)
    return false;
  return position == kBiasPosition ? hasBias : getSplatValue(norm->getOperand(position)) == 1;
}

template <typename Op, unsigned Position>
static LogicalResult absorbParameter(Op op, PatternRewriter &rewriter) {
  return success(matchEitherOrder<Op>(op, [&](Value output, Value other) {
    std::optional<SmallVector<int64_t>> axes = getParameterAxes(output);
    Operation *norm = output.getDefiningOp();
    if (!axes || isShared(output) || !isNeutralFrom(norm, Position))
      return false;
    Spread parameter(other);
    Hoister hoister(norm);
    if (!parameter.isParameter(*axes) || failed(hoister.require(parameter.getSource())))
      return false;
    hoister.hoist(rewriter);
    GraphBuilder b(op.getLoc(), norm, rewriter.getListener());
    Value built = parameter.buildParameter(b, *axes);
    rewriter.modifyOpInPlace(norm, [&] { norm->setOperand(Position, built); });
    return succeeded(replaceWithCast(rewriter, op, output));
  }));
}

void ng::populateRaiseNormalizationPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "bias-into-norm", absorbParameter<AddOp, kBiasPosition>);
  addPattern(patterns, "raise-norm", raiseNorm<DivideOp>);
  addPattern(patterns, "raise-norm", raiseNorm<MultiplyOp>);
  addPattern(patterns, "raise-softmax", raiseSoftmax<DivideOp>);
  addPattern(patterns, "raise-softmax", raiseSoftmax<MultiplyOp>);
  addPattern(patterns, "raise-softmax-cross-entropy", raiseSoftmaxCrossEntropy);
  addPattern(patterns, "scale-into-norm", absorbParameter<MultiplyOp, kScalePosition>);
}

namespace {
struct RaiseNormalizationsPass final
    : ng::impl::RaiseNormalizationsPassBase<RaiseNormalizationsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateRaiseNormalizationPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
