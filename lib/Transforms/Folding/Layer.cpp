//===- Layer.cpp - A convolution or dot with its bias ---------------------===//

#include "Layer.h"

#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ng;

Operation *ng::getOnlyReader(Value tensor) {
  Operation *reader = nullptr;
  for (Operation *user : tensor.getUsers()) {
    if (isa<tensor::DimOp>(user))
      continue;
    if (reader && reader != user)
      return nullptr;
    reader = user;
  }
  return reader;
}

/// Whether `tensor` is known before any op of a block that uses it runs.
static bool isGiven(Value tensor) {
  return isa<BlockArgument>(tensor) || tensor.getDefiningOp<ConstantOp>();
}

std::optional<Layer> Layer::withoutBias(Operation *anchor) {
  if (!isa_and_present<ConvolutionOp, DotOp>(anchor) || !hasKnownRanks(anchor))
    return std::nullopt;
  if (auto dot = dyn_cast<DotOp>(anchor);
      dot && getRank(dot.getRhs()) == dot.getBatch() + dot.getContract())
    return std::nullopt;
  Layer layer(anchor);
  if (ShapedType::isDynamic(layer.getChannelCount()))
    return std::nullopt;
  return layer;
}

std::optional<Layer> Layer::startingAt(Operation *anchor) {
  std::optional<Layer> layer = withoutBias(anchor);
  if (!layer)
    return std::nullopt;
  auto add = dyn_cast_if_present<AddOp>(getOnlyReader(layer->result));
  if (!add || add->getBlock() != anchor->getBlock() || !hasKnownRanks(add))
    return layer;
  layer->bias =
      layer->findChannelValues(add.getLhs() == layer->result ? add.getRhs() : add.getLhs());
  if (layer->bias)
    layer->result = add;
  return layer;
}

std::optional<Layer> Layer::endingAt(Value result) {
  auto add = result.getDefiningOp<AddOp>();
  if (!add)
    return withoutBias(result.getDefiningOp());
  for (Value term : add->getOperands())
    if (std::optional<Layer> layer = startingAt(term.getDefiningOp());
        layer && layer->result == result)
      return layer;
  return std::nullopt;
}

int64_t Layer::getChannelAxis() const {
  auto convolution = dyn_cast<ConvolutionOp>(anchor);
  return convolution && !convolution.getChannelsLast() ? 1 : getRank(result) - 1;
}

int64_t Layer::getWeightsChannelAxis() const {
  return isa<ConvolutionOp>(anchor) ? 0 : getRank(getWeights()) - 1;
}

int64_t Layer::getChannelCount() const {
  return getTensorType(getWeights()).getDimSize(getWeightsChannelAxis());
}

Value Layer::findChannelValues(Value operand) const {
  if (SplatElementsAttr splat; matchPattern(operand, m_Constant(&splat)))
    return operand;
  Value values = operand;
  ArrayRef<int64_t> newAxes;
  if (auto broadcast = operand.getDefiningOp<BroadcastOp>()) {
    values = broadcast.getInput();
    newAxes = broadcast.getAxes();
  } else if (!isGiven(operand)) {
    // With a single row, any residual would pass for a bias.
    return nullptr;
  }
  if (!getKnownRank(values))
    return nullptr;
  for (auto [axis, size] :
       llvm::zip_equal(getOtherAxes(getRank(operand), newAxes), getTensorType(values).getShape()))
    if (size != (axis == getChannelAxis() ? getChannelCount() : 1))
      return nullptr;
  return values;
}

Value Layer::buildChannelVector(GraphBuilder &b, Value values) const {
  auto type = RankedTensorType::get({getChannelCount()}, getElementType(values));
  if (SplatElementsAttr splat; matchPattern(values, m_Constant(&splat)))
    return b.make<ConstantOp>(splat.resizeSplat(type));
  Sizes shape = b.getSizes(type.getShape());
  if (getTensorType(values).getNumElements() == getChannelCount())
    return b.reshape(values, shape);
  return b.broadcast(b.reshape(values, {}), shape, 0);
}

bool Layer::hasMovableBias() const { return !bias || isGiven(bias); }

Value Layer::buildMovedBias(GraphBuilder &b) const {
  if (!bias)
    return b.splat(b.getSizes({getChannelCount()}), getElementType(result), -0.0);
  Operation *constant = bias.getDefiningOp();
  return buildChannelVector(b, constant ? b.clone(*constant)->getResult(0) : bias);
}

void Layer::replaceWith(Value value, PatternRewriter &rewriter) const {
  if (bias)
    (void)replaceWithCast(rewriter, result.getDefiningOp(), value);
  (void)replaceWithCast(rewriter, anchor, value);
}

void ng::sortInBlockOrder(MutableArrayRef<Layer> layers) {
  llvm::sort(layers, [](const Layer &a, const Layer &b) {
    return a.getAnchor()->isBeforeInBlock(b.getAnchor());
  });
}

Location ng::getFusedLocation(ArrayRef<Layer> layers) {
  return FusedLoc::get(
      layers.front().getAnchor()->getContext(),
      llvm::map_to_vector(layers, [](const Layer &layer) { return layer.getAnchor()->getLoc(); }));
}

Value ng::rebuild(GraphBuilder &b, Operation *op, ValueRange operands, ArrayRef<int64_t> shape) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  copy->setLoc(b.getLoc());
  Value result = copy->getResult(0);
  result.setType(getTensorType(result).clone(shape));
  b.insert(copy);
  return result;
}

Value ng::addBias(GraphBuilder &b, Value tensor, Value vector, int64_t axis) {
  return b.add(tensor, b.spread(vector, tensor, axis));
}
