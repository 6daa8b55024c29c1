//===- NormalizationOps.cpp - Softmax and normalization layers ------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static SmallVector<int64_t> getTrailingAxes(Node &node) {
  int64_t rank = getRank(node.getInput(0));
  return getAxisRange(node.getAxis(rank), rank);
}

/// Before opset 13, a softmax covers all axes from `axis` on.
static SmallVector<int64_t> getSoftmaxAxes(Node &node) {
  SmallVector<int64_t> axes = getTrailingAxes(node);
  if (node.getVersion() >= 13)
    axes.truncate(1);
  return axes;
}

static Value importSoftmax(OpEmitter &b, Node &node) {
  return b.make<SoftmaxOp>(node.getInput(0), getSoftmaxAxes(node));
}

static Value importLogSoftmax(OpEmitter &b, Node &node) {
  SmallVector<int64_t> axes = getSoftmaxAxes(node);
  Value x = widen(b, node.getInput(0));
  x = apply<SubtractOp>(b, x, b.unsqueeze(b.make<MaxOp>(x, axes), axes));
  Value total = b.make<SumOp>(apply<ExpOp>(b, x), axes);
  x = apply<SubtractOp>(b, x, b.unsqueeze(apply<LogOp>(b, total), axes));
  return b.convert(x, getElementType(node.getInput(0)));
}

Value onnx_import::normalizeLayer(OpEmitter &b, Value x, Value scale, Value bias, int64_t axis,
                                  double epsilon) {
  SymbolicShape shape(ArrayRef<AffineExpr>(b.getShape(x)).drop_front(axis));
  Type type = getElementType(x);
  auto variesByRow = [&](Value parameter) {
    return parameter && size_t(getRank(parameter)) > shape.size();
  };
  if (variesByRow(scale) || variesByRow(bias)) {
    x = normalizeLayer(b, x, b.splat({}, type, 1), nullptr, axis, epsilon);
    return addIfGiven(b, apply<MultiplyOp>(b, x, scale), bias);
  }
  scale = broadcastTo(b, b.convert(scale, type), shape);
  bias = bias ? broadcastTo(b, b.convert(bias, type), shape) : b.splatLike(scale, 0);
  return b.make<LayerNormOp>(x, scale, bias, axis, epsilon);
}

/// The mean, with its axes kept.
static Value getMean(OpEmitter &b, Value x, ArrayRef<int64_t> axes) {
  return b.unsqueeze(mean(b, x, axes), axes);
}

/// The root of `epsilon` plus the mean square, with its axes kept.
static Value getMagnitude(OpEmitter &b, Value x, ArrayRef<int64_t> axes, double epsilon) {
  Value power = apply<AddOp>(b, mean(b, apply<MultiplyOp>(b, x, x), axes), epsilon);
  return b.unsqueeze(apply<SqrtOp>(b, power), axes);
}

Value onnx_import::normalizeByPower(OpEmitter &b, Value x, Value scale, int64_t axis,
                                    double epsilon) {
  x = widen(b, x);
  x = apply<DivideOp>(b, x, getMagnitude(b, x, getAxisRange(axis, getRank(x)), epsilon));
  return apply<MultiplyOp>(b, b.convert(x, getElementType(scale)), scale);
}

static Values importLayerNormalization(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  SmallVector<int64_t> axes = getTrailingAxes(node);
  double epsilon = node.getFloat("epsilon");
  Value y = normalizeLayer(b, x, node.getInput(1), node.getOptionalInput(2), axes.front(), epsilon);
  if (node.getOutputCount() == 1)
    return {y};
  x = widen(b, x);
  Value center = getMean(b, x, axes);
  Value deviation = getMagnitude(b, apply<SubtractOp>(b, x, center), axes, epsilon);
  Type type = node.getType("stash_type");
  return {y, b.convert(center, type), b.convert(apply<DivideOp>(b, 1, deviation), type)};
}

static Value importRMSNormalization(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  return normalizeByPower(b, x, node.getInput(1), node.getAxis(getRank(x)),
                          node.getFloat("epsilon"));
}

static Value importMeanVarianceNormalization(OpEmitter &b, Node &node) {
  // The op's definition adds this to the deviation.
  constexpr double kEpsilon = 1e-9;
  Value x = widen(b, node.getInput(0));
  SmallVector<int64_t> axes = sortAxes(node.getInts("axes"), getRank(x));
  x = apply<SubtractOp>(b, x, getMean(b, x, axes));
  x = apply<DivideOp>(b, x, apply<AddOp>(b, getMagnitude(b, x, axes, 0), kEpsilon));
  return b.convert(x, getElementType(node.getInput(0)));
}

static Value importLpNormalization(OpEmitter &b, Node &node) {
  Value x = widen(b, node.getInput(0));
  int64_t axis = node.getAxis(getRank(x));
  Value length = b.unsqueeze(norm(b, x, axis, node.getCount("p")), axis);
  length = apply<SelectOp>(b, apply<NotEqualOp>(b, length, 0), length, 1);
  return b.convert(apply<DivideOp>(b, x, length), getElementType(node.getInput(0)));
}

static Values importBatchNormalization(OpEmitter &b, Node &node) {
  bool isTraining = node.getInt("training_mode");
  require(isTraining || node.getOutputCount() == 1, "training needs training_mode, of opset 14");
  // The parameters may be wider than the input.
  Value x = widen(b, node.getInput(0));
  auto getParameter = [&](size_t position) {
    return b.convert(node.getInput(position), getElementType(x));
  };
  auto toTypeOf = [&](size_t position, Value result) {
    return b.convert(result, getElementType(node.getInput(position)));
  };
  Value gamma = getParameter(1), beta = getParameter(2);
  Value mean = getParameter(3), variance = getParameter(4);
  double epsilon = node.getFloat("epsilon"), momentum = node.getFloat("momentum");
  if (!isTraining)
    return {toTypeOf(0, b.make<BatchNormInferenceOp>(x, gamma, beta, mean, variance, epsilon))};

  auto batch = b.create<BatchNormTrainingOp>(x, gamma, beta, epsilon);
  auto blend = [&](Value running, Value current) {
    return toTypeOf(3, apply<AddOp>(b, apply<MultiplyOp>(b, running, momentum),
                                    apply<MultiplyOp>(b, current, 1 - momentum)));
  };
  return {toTypeOf(0, batch.getOutput()), blend(mean, batch.getMean()),
          blend(variance, batch.getVariance())};
}

/// Normalizes the axes of `x` from 2 on, restores the shape of the node's input, and applies the
/// node's scale and bias to each channel.
static Value normalizeGroups(OpEmitter &b, Node &node, Value x) {
  SymbolicShape group(ArrayRef<AffineExpr>(b.getShape(x)).drop_front(2));
  Value ones = b.splat(group, getElementType(x), 1), zeros = b.splatLike(ones, 0);
  x = b.make<LayerNormOp>(x, ones, zeros, /*axis=*/2, node.getFloat("epsilon"));
  SymbolicShape shape = b.getShape(node.getInput(0));
  x = apply<MultiplyOp>(b, b.reshape(x, shape), b.spread(node.getInput(1), shape, 1));
  return apply<AddOp>(b, x, b.spread(node.getInput(2), shape, 1));
}

static Value importInstanceNormalization(OpEmitter &b, Node &node) {
  return normalizeGroups(b, node, node.getInput(0, /*minRank=*/3));
}

static Value importGroupNormalization(OpEmitter &b, Node &node) {
  Value x = node.getInput(0, /*minRank=*/2);
  int64_t groups = node.getCount("num_groups");
  SymbolicShape shape = b.getShape(x);
  shape[1] = shape[1].floorDiv(groups);
  shape.insert(shape.begin() + 1, b.getSize(groups));
  return normalizeGroups(b, node, b.reshape(x, shape));
}

static Value importLRN(OpEmitter &b, Node &node) {
  return b.make<LrnOp>(node.getInput(0), node.getInt("size"), node.getFloat("alpha"),
                       node.getFloat("beta"), node.getFloat("bias"));
}

ArrayRef<OpEntry> onnx_import::getNormalizationOps() {
  static constexpr OpEntry ops[] = {
      {"BatchNormalization", importBatchNormalization},
      {"GroupNormalization", importGroupNormalization},
      {"InstanceNormalization", importInstanceNormalization},
      {"LayerNormalization", importLayerNormalization},
      {"LogSoftmax", importLogSoftmax},
      {"LpNormalization", importLpNormalization},
      {"LRN", importLRN},
      {"MeanVarianceNormalization", importMeanVarianceNormalization},
      {"RMSNormalization", importRMSNormalization},
      {"Softmax", importSoftmax},
  };
  return ops;
}
