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

static Value importLayerNormalization(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  int64_t axis = node.getAxis(getRank(x));
  SymbolicShape shape(ArrayRef<AffineExpr>(b.getShape(x)).drop_front(axis));
  Value scale = broadcastTo(b, node.getInput(1), shape), bias = node.getOptionalInput(2);
  bias = bias ? broadcastTo(b, bias, shape) : b.splatLike(scale, 0);
  return b.make<LayerNormOp>(x, scale, bias, axis, node.getFloat("epsilon"));
}

static Value importRMSNormalization(OpEmitter &b, Node &node) {
  SmallVector<int64_t> axes = getTrailingAxes(node);
  Value x = widen(b, node.getInput(0)), scale = node.getInput(1);
  Value power =
      apply<AddOp>(b, mean(b, apply<MultiplyOp>(b, x, x), axes), node.getFloat("epsilon"));
  x = apply<DivideOp>(b, x, b.unsqueeze(apply<SqrtOp>(b, power), axes));
  return apply<MultiplyOp>(b, b.convert(x, getElementType(scale)), scale);
}

static Value importBatchNormalization(OpEmitter &b, Node &node) {
  require(!node.getInt("training_mode") && node.getOutputCount() == 1,
          "training mode is not supported");
  // The parameters may be wider than the input.
  Value x = widen(b, node.getInput(0));
  auto getParameter = [&](size_t position) {
    return b.convert(node.getInput(position), getElementType(x));
  };
  Value gamma = getParameter(1), beta = getParameter(2);
  Value mean = getParameter(3), variance = getParameter(4);
  x = b.make<BatchNormInferenceOp>(x, gamma, beta, mean, variance, node.getFloat("epsilon"));
  return b.convert(x, getElementType(node.getInput(0)));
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
  int64_t groups = node.getInt("num_groups");
  require(groups > 0, "num_groups cannot be {0}", groups);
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
      {"LRN", importLRN},
      {"RMSNormalization", importRMSNormalization},
      {"Softmax", importSoftmax},
  };
  return ops;
}
