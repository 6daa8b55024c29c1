//===- LayerOps.cpp - Normalizations and recurrent layers -----------------===//

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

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
// Softmax, layer norm and LRN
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

LogicalResult LayerNormOp::inferShapes(Adaptor op, ShapeRules &rules) {
  std::optional<SymbolicShape> shape = rules.getShape(op.getInput());
  if (succeeded(rules.checkAxes("axis", op.getAxis(), getKnownRank(op.getInput()))) && shape) {
    rules.requireShape(op.getScale(), ArrayRef(*shape).drop_front(op.getAxis()), "scale");
    rules.requireShape(op.getBias(), ArrayRef(*shape).drop_front(op.getAxis()), "bias");
  }
  return rules.addResult(shape, rules.getElementType(op.getOperands()));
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

//===----------------------------------------------------------------------===//
// LSTM
//===----------------------------------------------------------------------===//

LogicalResult LstmOp::inferShapes(Adaptor op, ShapeRules &rules) {
  SymbolicShape input = rules.getShape(op.getInput(), 3, "input");
  AffineExpr width = rules.getShape(op.getHiddenWeights(), 2, "hidden_weights").front();
  SymbolicShape state{input[1], width};
  rules.requireShape(op.getHidden(), state, "hidden");
  rules.requireShape(op.getCell(), state, "cell");
  rules.requireShape(op.getInputWeights(), {input[2], width * 4}, "input_weights");
  rules.requireShape(op.getHiddenWeights(), {width, width * 4}, "hidden_weights");
  rules.requireShape(op.getBias(), {width * 4}, "bias");
  Type type = rules.getElementType(op.getOperands());
  (void)rules.addResult(SymbolicShape{input[0], input[1], width}, type);
  (void)rules.addResult(state, type);
  return rules.addResult(state, type);
}

SmallVector<Value> LstmOp::expand(GraphBuilder &b) {
  // The input's share of the gates does not depend on the state, so one product serves all steps.
  Value projected = b.make<DotOp>(getInput(), getInputWeights());
  projected = b.add(projected, b.spread(getBias(), projected, 2));
  OpFoldResult steps = b.getSize(projected, 0), batch = b.getSize(projected, 1);
  OpFoldResult gateCount = b.getSize(projected, 2), width = b.getSize(getHiddenWeights(), 0);
  OpFoldResult zero = b.getIndexAttr(0), one = b.getIndexAttr(1);
  AffineExpr s0, s1;
  bindSymbols(getContext(), s0, s1);

  auto step = [&](OpBuilder &builder, Location loc, Value index, ValueRange carried) {
    GraphBuilder b(loc, builder);
    Value sequence = carried[0], hidden = carried[1], cell = carried[2];
    OpFoldResult time = getReverse() ? b.computeSize(s0 - s1 - 1, {steps, index}) : index;
    Value gates = b.add(b.make<DotOp>(hidden, getHiddenWeights()),
                        b.reshape(b.sliceAlong(projected, 0, time, one), {batch, gateCount}));
    auto gate = [&](int64_t block) {
      return b.sliceAlong(gates, 1, b.computeSize(s0 * block, width), width);
    };
    Value kept = b.multiply(b.make<SigmoidOp>(gate(1)), cell);
    Value added = b.multiply(b.make<SigmoidOp>(gate(0)), b.make<TanhOp>(gate(2)));
    Value newCell = b.add(kept, added);
    Value newHidden = b.multiply(b.make<SigmoidOp>(gate(3)), b.make<TanhOp>(newCell));
    sequence = b.make<ReplaceSliceOp>(sequence, b.reshape(newHidden, {one, batch, width}),
                                      Sizes{time, zero, zero}, ArrayRef<int64_t>{1, 1, 1});
    scf::YieldOp::create(b, ValueRange{sequence, b.castTo(newHidden, hidden.getType()),
                                       b.castTo(newCell, cell.getType())});
  };
  Value sequence = b.make<tensor::EmptyOp>(Sizes{steps, batch, width}, getElementType(projected));
  return scf::ForOp::create(b, b.asValue(zero), b.asValue(steps), b.asValue(one),
                            ValueRange{sequence, getHidden(), getCell()}, step)
      .getResults();
}
