//===- FoldScales.cpp - Moves scales and shifts into layers ---------------===//

#include "Layer.h"

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include "mlir/IR/Matchers.h"

#include <cmath>
#include <cstring>

namespace mlir::ng {
#define GEN_PASS_DEF_FOLDSCALESPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

//===----------------------------------------------------------------------===//
// Scales, which are worked out here so that they are known to be finite
//===----------------------------------------------------------------------===//

using Scales = SmallVector<double>;

template <typename Float>
static Scales readAs(ArrayRef<char> data, int64_t count) {
  Scales values;
  for (int64_t channel = 0; channel < count; ++channel) {
    Float value;
    std::memcpy(&value, &data[channel * sizeof(Float) % data.size()], sizeof(Float));
    values.push_back(value);
  }
  return values;
}

/// Reads the `f32` or `f64` result of `Layer::findChannelValues`, if it is constant.
static std::optional<Scales> readConstant(Value values, int64_t count) {
  if (std::optional<double> splat = getSplatValue(values))
    return Scales(count, *splat);
  ElementsAttr elements;
  if (!matchPattern(values, m_Constant(&elements)))
    return std::nullopt;
  SmallVector<char> storage;
  ArrayRef<char> data = getElementData(elements, storage);
  if (data.empty())
    return std::nullopt;
  return getElementType(values).isF32() ? readAs<float>(data, count) : readAs<double>(data, count);
}

template <typename Float>
static ElementsAttr storeAs(ArrayRef<double> scales, Type elementType) {
  SmallVector<Float> values(scales);
  if (!llvm::all_of(values, [](Float value) { return std::isfinite(value); }))
    return nullptr;
  return makeElements(RankedTensorType::get({int64_t(values.size())}, elementType),
                      {reinterpret_cast<const char *>(values.data()), values.size_in_bytes()});
}

/// Makes an `f32` or `f64` vector, or returns null if an element would not be finite.
static ElementsAttr makeFiniteVector(ArrayRef<double> scales, Type elementType) {
  return elementType.isF32() ? storeAs<float>(scales, elementType)
                             : storeAs<double>(scales, elementType);
}

//===----------------------------------------------------------------------===//
// Preconditions
//===----------------------------------------------------------------------===//

/// Whether `weights` are constant, apart from scales that constant folding has yet to apply.
static bool isConstant(Value weights) {
  constexpr size_t kMaxOpCount = 128;
  SmallVector<Operation *> ops{weights.getDefiningOp()};
  for (size_t next = 0; next < ops.size(); ++next) {
    if (next == kMaxOpCount || !isa_and_present<ConstantOp, BroadcastOp, MultiplyOp>(ops[next]))
      return false;
    for (Value operand : ops[next]->getOperands())
      ops.push_back(operand.getDefiningOp());
  }
  return true;
}

static bool hasCheapWeights(const Layer &layer) {
  constexpr double kMinSaving = 8;
  double resultCount = 1;
  for (int64_t size : getTensorType(layer.getResult()).getShape())
    resultCount *= ShapedType::isStatic(size) ? size : 1;
  RankedTensorType weights = getTensorType(layer.getWeights());
  return isConstant(layer.getWeights()) ||
         (weights.hasStaticShape() && weights.getNumElements() * kMinSaving <= resultCount);
}

static LogicalResult checkCanAbsorb(const Layer &layer, Operation *op, PatternRewriter &rewriter) {
  if (!isa<Float32Type, Float64Type>(getElementType(layer.getResult())))
    return rewriter.notifyMatchFailure(op, "only f32 and f64 have the precision to be regrouped");
  if (getOnlyReader(layer.getResult()) != op)
    return rewriter.notifyMatchFailure(op, "the layer's result has another user");
  return success();
}

namespace {
/// A binary op on a layer's result and values for its channels.
struct ChannelOp {
  Layer layer;
  Value values;
};
} // namespace

static FailureOr<ChannelOp> matchChannelOp(Operation *op, PatternRewriter &rewriter) {
  for (unsigned side : llvm::seq(op->hasTrait<OpTrait::IsCommutative>() ? 2U : 1U)) {
    std::optional<Layer> layer = Layer::endingAt(op->getOperand(side));
    // The first bias is where it belongs.
    if (!layer || (isa<AddOp>(op) && !layer->getBias()))
      continue;
    Value operand = op->getOperand(1 - side), values = layer->findChannelValues(operand);
    if (!values && operand.getDefiningOp<BroadcastOp>())
      return rewriter.notifyMatchFailure(op, "the operand varies along more than the channels");
    if (!values || failed(checkCanAbsorb(*layer, op, rewriter)))
      return failure();
    return ChannelOp{*layer, values};
  }
  return failure();
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

/// Gives the anchor a scaled copy of its weights, and returns the scales as a vector. Changes
/// nothing if it fails.
static FailureOr<Value> scaleWeights(const Layer &layer, const std::optional<Scales> &scales,
                                     Operation *op, PatternRewriter &rewriter) {
  if (!hasCheapWeights(layer))
    return rewriter.notifyMatchFailure(op, "the weights are neither constant nor small");
  // An infinite or huge scale would give infinite terms of both signs, whose sum is NaN.
  constexpr double kMaxScale = 1e9;
  if (scales && llvm::any_of(*scales, [](double scale) {
        return std::isfinite(scale) && std::abs(scale) > kMaxScale;
      }))
    return rewriter.notifyMatchFailure(op, "the scale could make the weights overflow");
  ElementsAttr elements =
      scales ? makeFiniteVector(*scales, getElementType(layer.getResult())) : nullptr;
  if (!elements)
    return rewriter.notifyMatchFailure(op, "the scale is not a finite constant");

  Operation *anchor = layer.getAnchor();
  GraphBuilder b(anchor->getLoc(), anchor, rewriter.getListener());
  Value vector = b.make<ConstantOp>(elements), weights = layer.getWeights();
  weights = b.multiply(weights, b.spread(vector, weights, layer.getWeightsChannelAxis()));
  rewriter.modifyOpInPlace(anchor, [&] { anchor->setOperand(1, weights); });
  return vector;
}

/// Replaces `op` by the anchor's result plus `bias`, which may be null.
static LogicalResult replaceWithLayer(Operation *op, const Layer &layer, Value bias,
                                      PatternRewriter &rewriter) {
  GraphBuilder b(op->getLoc(), rewriter);
  Value result = layer.getAnchor()->getResult(0);
  Operation *oldBias = layer.getBias() ? layer.getResult().getDefiningOp() : nullptr;
  LogicalResult replaced = replaceWithCast(
      rewriter, op, bias ? addBias(b, result, bias, layer.getChannelAxis()) : result);
  // Until it is gone, the old sum counts as a reader of the anchor. Only its sizes are still used.
  if (oldBias) {
    rewriter.setInsertionPoint(oldBias);
    return replaceWithCast(rewriter, oldBias, result);
  }
  return replaced;
}

/// The layer's bias minus `vector`.
static Value subtractFromBias(GraphBuilder &b, const Layer &layer, Value vector) {
  return layer.getBias() ? b.subtract(layer.buildChannelVector(b, layer.getBias()), vector)
                         : b.make<NegativeOp>(vector);
}

/// (x w + b) * s -> x (w s) + b s, and likewise for a division.
template <typename Op>
static LogicalResult foldScale(Op op, PatternRewriter &rewriter) {
  FailureOr<ChannelOp> match = matchChannelOp(op, rewriter);
  if (failed(match))
    return failure();
  const Layer &layer = match->layer;
  std::optional<Scales> scales = readConstant(match->values, layer.getChannelCount());
  if (scales && std::is_same_v<Op, DivideOp>)
    for (double &scale : *scales)
      scale = 1 / scale;
  FailureOr<Value> vector = scaleWeights(layer, scales, op, rewriter);
  if (failed(vector))
    return failure();
  GraphBuilder b(op.getLoc(), rewriter);
  Value bias = layer.getBias();
  return replaceWithLayer(
      op, layer, bias ? b.multiply(layer.buildChannelVector(b, bias), *vector) : bias, rewriter);
}

/// (x w + b) + c -> x w + (b + c), and likewise for a subtraction.
template <typename Op>
static LogicalResult foldShift(Op op, PatternRewriter &rewriter) {
  FailureOr<ChannelOp> match = matchChannelOp(op, rewriter);
  if (failed(match))
    return failure();
  const Layer &layer = match->layer;
  GraphBuilder b(op.getLoc(), rewriter);
  Value shift = layer.buildChannelVector(b, match->values);
  Value bias = std::is_same_v<Op, AddOp>
                   ? b.add(layer.buildChannelVector(b, layer.getBias()), shift)
                   : subtractFromBias(b, layer, shift);
  return replaceWithLayer(op, layer, bias, rewriter);
}

/// gamma / sqrt(variance + epsilon)
static std::optional<Scales> computeScales(BatchNormInferenceOp op, int64_t count) {
  std::optional<Scales> scales = readConstant(op.getGamma(), count);
  std::optional<Scales> variances = readConstant(op.getVariance(), count);
  if (!scales || !variances)
    return std::nullopt;
  for (auto [scale, variance] : llvm::zip_equal(*scales, *variances))
    scale /= std::sqrt(variance + op.getEpsilon());
  return scales;
}

/// batch_norm(x w + b) -> x (w s) + ((b - mean) s + beta)
static LogicalResult foldBatchNorm(BatchNormInferenceOp op, PatternRewriter &rewriter) {
  std::optional<Layer> layer = Layer::endingAt(op.getInput());
  if (!layer || failed(checkCanAbsorb(*layer, op, rewriter)))
    return failure();
  if (layer->getChannelAxis() != 1)
    return rewriter.notifyMatchFailure(op, "the layer's channels are not axis 1");
  FailureOr<Value> scales =
      scaleWeights(*layer, computeScales(op, layer->getChannelCount()), op, rewriter);
  if (failed(scales))
    return failure();
  GraphBuilder b(op.getLoc(), rewriter);
  Value bias = b.add(b.multiply(subtractFromBias(b, *layer, op.getMean()), *scales), op.getBeta());
  return replaceWithLayer(op, *layer, bias, rewriter);
}

void ng::populateFoldScalePatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "fold-batch-norm", foldBatchNorm);
  addPattern(patterns, "fold-scale", foldScale<MultiplyOp>);
  addPattern(patterns, "fold-scale", foldScale<DivideOp>);
  addPattern(patterns, "fold-shift", foldShift<AddOp>);
  addPattern(patterns, "fold-shift", foldShift<SubtractOp>);
}

namespace {
struct FoldScalesPass final : ng::impl::FoldScalesPassBase<FoldScalesPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateFoldScalePatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
