//===- LayerOps.cpp - Softmax, attention and normalization ----------------===//

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ng;

namespace {
/// The statistics of a tensor over some of its axes.
class Statistics {
public:
  Statistics(GraphBuilder &b, Value input, SmallVector<int64_t> axes)
      : b(b), input(input), axes(axes), keptAxes(getOtherAxes(getRank(input), axes)) {}

  /// Broadcasts a statistic back to the shape of the input.
  Value spread(Value statistic) { return b.spread(statistic, input, keptAxes); }

  Value sum(Value tensor) { return b.make<SumOp>(tensor, axes); }

  Value divideByCount(Value statistic) {
    Sizes sizes = llvm::map_to_vector(axes, [&](int64_t axis) { return b.getSize(input, axis); });
    Value count = b.scalarFromIndex(b.multiplySizes(sizes), getElementType(input));
    return b.divide(statistic, b.spread(count, statistic, {}));
  }

  Value mean() { return divideByCount(sum(input)); }
  Value center(Value mean) { return b.subtract(input, spread(mean)); }

  /// Takes a second pass, because E[x^2] - E[x]^2 cancels when the mean is large.
  Value variance(Value centered) { return divideByCount(sum(b.multiply(centered, centered))); }

  Value inverseDeviation(Value variance, double epsilon) {
    Value deviation = b.make<SqrtOp>(b.add(variance, b.splatLike(variance, epsilon)));
    return b.divide(b.splatLike(variance, 1), deviation);
  }

private:
  GraphBuilder &b;
  Value input;
  SmallVector<int64_t> axes, keptAxes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Softmax and attention
//===----------------------------------------------------------------------===//

LogicalResult SoftmaxOp::inferShapes(Adaptor op, ShapeRules &rules) {
  (void)rules.checkAxes("axis", op.getAxes(), getKnownRank(op.getInput()));
  return inferElementwise(op.getOperands(), rules);
}

SmallVector<Value> SoftmaxOp::expand(GraphBuilder &b) {
  SmallVector<int64_t> axes(getAxes());
  if (axes.empty())
    axes = getAxisRange(0, getRank(getInput()));
  Statistics statistics(b, getInput(), axes);
  Value powers = b.make<ExpOp>(statistics.center(b.make<MaxOp>(getInput(), axes)));
  Value total = statistics.sum(powers);
  return {b.multiply(powers, statistics.spread(b.divide(b.splatLike(total, 1), total)))};
}

LogicalResult SoftmaxCrossEntropyOp::inferShapes(Adaptor op, ShapeRules &rules) {
  rules.getElementType(op.getOperands());
  if (std::optional<SymbolicShape> shape = rules.getShape(op.getLogits()))
    rules.requireShape(op.getLabels(), *shape, "labels");
  return inferReduction(op.getLogits(), op.getAxes(), rules);
}

SmallVector<Value> SoftmaxCrossEntropyOp::expand(GraphBuilder &b) {
  Statistics statistics(b, getLogits(), SmallVector<int64_t>(getAxes()));
  Value shifted = statistics.center(b.make<MaxOp>(getLogits(), getAxes()));
  Value logTotal = b.make<LogOp>(statistics.sum(b.make<ExpOp>(shifted)));
  return {
      statistics.sum(b.multiply(getLabels(), b.subtract(statistics.spread(logTotal), shifted)))};
}

/// The permutation between an attention's operands and `[B..., S, D]`, which is its own inverse.
static SmallVector<int64_t> getHeadOrder(int64_t rank, bool headsInner) {
  SmallVector<int64_t> order = getAxisRange(0, rank);
  if (headsInner)
    std::swap(order[rank - 3], order[rank - 2]);
  return order;
}

LogicalResult AttentionOp::inferShapes(Adaptor op, ShapeRules &rules) {
  bool selects = op.getMask() && getElementType(op.getMask()).isInteger(1);
  Type type = rules.getElementType(op.getOperands().drop_back(selects));
  std::optional<int64_t> rank = getKnownRank(op.getQuery());
  if (!rank)
    return rules.addResult(std::nullopt, type);
  if (int64_t least = op.getHeadsInner() ? 3 : 2; rank < least)
    return rules.fail("needs operands of rank " + Twine(least) + " or more");
  SmallVector<int64_t> order = getHeadOrder(*rank, op.getHeadsInner());
  auto getShape = [&](Value tensor, StringRef name) {
    return applyPermutation(rules.getShape(tensor, *rank, name), order);
  };
  SymbolicShape query = getShape(op.getQuery(), "query");
  AffineExpr keyCount = getShape(op.getKey(), "key")[*rank - 2];
  AffineExpr valueWidth = getShape(op.getValue(), "value").back();
  auto withMatrix = [&](AffineExpr rows, AffineExpr columns) {
    SymbolicShape shape(ArrayRef<AffineExpr>(query).drop_back(2));
    shape.append({rows, columns});
    return shape;
  };
  rules.requireShape(op.getKey(), applyPermutation(withMatrix(keyCount, query.back()), order),
                     "key");
  rules.requireShape(op.getValue(), applyPermutation(withMatrix(keyCount, valueWidth), order),
                     "value");
  if (op.getMask())
    rules.requireShape(op.getMask(), withMatrix(query[*rank - 2], keyCount), "mask");
  return rules.addResult(applyPermutation(withMatrix(query[*rank - 2], valueWidth), order), type);
}

SmallVector<Value> AttentionOp::expand(GraphBuilder &b) {
  int64_t rank = getRank(getQuery());
  SmallVector<int64_t> order = getHeadOrder(rank, getHeadsInner()), keyOrder = order;
  std::swap(keyOrder[rank - 2], keyOrder[rank - 1]);
  Value scores = b.make<DotOp>(b.transpose(getQuery(), order), b.transpose(getKey(), keyOrder),
                               /*contract=*/1, /*batch=*/rank - 2);
  if (getScale() != 1)
    scores = b.multiply(scores, b.splatLike(scores, getScale()));
  if (getMask() && getElementType(getMask()).isInteger(1))
    scores = b.make<SelectOp>(getMask(), scores, b.splatLike(scores, getFill()));
  else if (getMask())
    scores = b.add(scores, getMask());
  Value weights = b.make<SoftmaxOp>(scores, ArrayRef<int64_t>{rank - 1});
  if (getZeroNan())
    weights =
        b.make<SelectOp>(b.make<NotEqualOp>(weights, weights), b.splatLike(weights, 0), weights);
  return {b.transpose(
      b.make<DotOp>(weights, b.transpose(getValue(), order), /*contract=*/1, /*batch=*/rank - 2),
      order)};
}

//===----------------------------------------------------------------------===//
// Layer norm, RMS norm and LRN
//===----------------------------------------------------------------------===//

/// The rules of an op on an input, a scale and perhaps a bias that have its axes from `axis` on.
static LogicalResult inferTrailingNorm(ValueRange operands, int64_t axis, ShapeRules &rules) {
  std::optional<SymbolicShape> shape = rules.getShape(operands.front());
  if (succeeded(rules.checkAxes("axis", axis, getKnownRank(operands.front()))) && shape)
    for (auto [parameter, name] : llvm::zip(operands.drop_front(), std::array{"scale", "bias"}))
      rules.requireShape(parameter, ArrayRef(*shape).drop_front(axis), name);
  return rules.addResult(shape, rules.getElementType(operands));
}

LogicalResult RmsNormOp::inferShapes(Adaptor op, ShapeRules &rules) {
  return inferTrailingNorm(op.getOperands(), op.getAxis(), rules);
}

SmallVector<Value> RmsNormOp::expand(GraphBuilder &b) {
  Value x = getInput();
  SmallVector<int64_t> axes = getAxisRange(getAxis(), getRank(x));
  Statistics statistics(b, x, axes);
  Value factor = statistics.inverseDeviation(statistics.variance(x), getEpsilon());
  return {b.multiply(b.multiply(x, statistics.spread(factor)), b.spread(getScale(), x, axes))};
}

LogicalResult LayerNormOp::inferShapes(Adaptor op, ShapeRules &rules) {
  return inferTrailingNorm(op.getOperands(), op.getAxis(), rules);
}

SmallVector<Value> LayerNormOp::expand(GraphBuilder &b) {
  Value x = getInput();
  SmallVector<int64_t> axes = getAxisRange(getAxis(), getRank(x));
  Statistics statistics(b, x, axes);
  Value centered = statistics.center(statistics.mean());
  Value factor = statistics.inverseDeviation(statistics.variance(centered), getEpsilon());
  Value normalized = b.multiply(centered, statistics.spread(factor));
  return {
      b.add(b.multiply(normalized, b.spread(getScale(), x, axes)), b.spread(getBias(), x, axes))};
}

LogicalResult LrnOp::inferShapes(Adaptor op, ShapeRules &rules) {
  (void)rules.checkAxes("the channel axis", 1, getKnownRank(op.getInput()));
  (void)rules.checkList("size", op.getSize(), 1, 1);
  return inferElementwise(op.getOperands(), rules);
}

SmallVector<Value> LrnOp::expand(GraphBuilder &b) {
  Value x = getInput();
  // No window fits an empty axis.
  if (getTensorType(x).getDimSize(1) == 0)
    return {x};
  SmallVector<int64_t> sizes(getRank(x), 1);
  SmallVector<WindowAxis> axes(getRank(x));
  sizes[1] = getSize();
  axes[1] = {.padBelow = (getSize() - 1) / 2, .padAbove = getSize() / 2};
  Value energy = b.make<SumPoolOp>(b.multiply(x, x), sizes, WindowAttr::get(getContext(), axes));
  Value base =
      b.add(b.multiply(energy, b.splatLike(x, getAlpha() / getSize())), b.splatLike(x, getBias()));
  return {b.divide(x, b.make<PowerOp>(base, b.splatLike(x, getBeta())))};
}

//===----------------------------------------------------------------------===//
// Batch norm
//===----------------------------------------------------------------------===//

/// The rules of an op whose first result is like its input, and whose other results and whose
/// `parameters` have one element for each channel.
static LogicalResult inferBatchNorm(ValueRange operands, ValueRange parameters, int resultCount,
                                    ShapeRules &rules) {
  Value input = operands.front();
  if (failed(rules.checkAxes("the channel axis", 1, getKnownRank(input))))
    return failure();
  std::optional<SymbolicShape> shape = rules.getShape(input);
  AffineExpr channels = shape ? (*shape)[1] : nullptr;
  for (Value parameter : parameters) {
    AffineExpr count = rules.getShape(parameter, 1, "each parameter").front();
    channels = rules.merge(channels ? channels : count, count,
                           "there are {} channels, but a parameter has {} elements");
  }
  if (shape)
    (*shape)[1] = channels;
  Type type = rules.getElementType(operands);
  for (int result = 0; result < resultCount; ++result)
    if (failed(rules.addResult(result == 0 ? shape : SymbolicShape{channels}, type)))
      return failure();
  return success();
}

LogicalResult BatchNormInferenceOp::inferShapes(Adaptor op, ShapeRules &rules) {
  return inferBatchNorm(op.getOperands(), op.getOperands().drop_front(), 1, rules);
}

LogicalResult BatchNormTrainingOp::inferShapes(Adaptor op, ShapeRules &rules) {
  return inferBatchNorm(op.getOperands(), op.getOperands().drop_front(), 3, rules);
}

LogicalResult BatchNormTrainingBackpropOp::inferShapes(Adaptor op, ShapeRules &rules) {
  if (std::optional<SymbolicShape> shape = rules.getShape(op.getInput()))
    rules.requireShape(op.getDelta(), *shape, "delta");
  return inferBatchNorm(op.getOperands(), op.getOperands().drop_front().drop_back(), 3, rules);
}

static Statistics getChannelStatistics(GraphBuilder &b, Value input) {
  return {b, input, getOtherAxes(getRank(input), 1)};
}

SmallVector<Value> BatchNormInferenceOp::expand(GraphBuilder &b) {
  Statistics channels = getChannelStatistics(b, getInput());
  Value scale = b.multiply(getGamma(), channels.inverseDeviation(getVariance(), getEpsilon()));
  Value scaled = b.multiply(channels.center(getMean()), channels.spread(scale));
  return {b.add(scaled, channels.spread(getBeta()))};
}

SmallVector<Value> BatchNormTrainingOp::expand(GraphBuilder &b) {
  Statistics channels = getChannelStatistics(b, getInput());
  Value mean = channels.mean();
  Value variance = channels.variance(channels.center(mean));
  return {
      b.make<BatchNormInferenceOp>(getInput(), getGamma(), getBeta(), mean, variance, getEpsilon()),
      mean, variance};
}

SmallVector<Value> BatchNormTrainingBackpropOp::expand(GraphBuilder &b) {
  Statistics channels = getChannelStatistics(b, getInput());
  Value factor = channels.inverseDeviation(getVariance(), getEpsilon());
  Value normalized = b.multiply(channels.center(getMean()), channels.spread(factor));
  Value betaGradient = channels.sum(getDelta());
  Value gammaGradient = channels.sum(b.multiply(getDelta(), normalized));
  Value throughMean = channels.spread(channels.divideByCount(betaGradient));
  Value throughVariance =
      b.multiply(normalized, channels.spread(channels.divideByCount(gammaGradient)));
  Value inputGradient = b.multiply(b.subtract(b.subtract(getDelta(), throughMean), throughVariance),
                                   channels.spread(b.multiply(getGamma(), factor)));
  return {inputGradient, gammaGradient, betaGradient};
}
