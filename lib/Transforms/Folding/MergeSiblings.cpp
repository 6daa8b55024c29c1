//===- MergeSiblings.cpp - Joins layers that read one input ---------------===//

#include "Layer.h"

#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

namespace mlir::ng {
#define GEN_PASS_DEF_MERGESIBLINGSPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static bool haveSameKindAndAttributes(Operation *a, Operation *b) {
  return a->getName() == b->getName() &&
         a->getName().compareOpProperties(a->getPropertiesStorage(), b->getPropertiesStorage());
}

/// The unary elementwise op that alone reads the layer's result and keeps its type, or null.
static Operation *getActivation(const Layer &layer) {
  Operation *reader = getOnlyReader(layer.getResult());
  bool isActivation = reader && reader->hasTrait<Elementwise>() && reader->getNumOperands() == 1 &&
                      reader->getResult(0).getType() == layer.getResult().getType();
  return isActivation ? reader : nullptr;
}

/// Whether the layer depends on nothing computed but its input, and so on no sibling.
static bool isMergeable(const Layer &layer) {
  auto convolution = dyn_cast<ConvolutionOp>(layer.getAnchor());
  return layer.getWeights().getDefiningOp<ConstantOp>() && layer.hasMovableBias() &&
         (!convolution || convolution.getGroups() == 1);
}

static SmallVector<int64_t> getShapeOfOneChannel(const Layer &layer) {
  SmallVector<int64_t> shape(getTensorType(layer.getWeights()).getShape());
  shape[layer.getWeightsChannelAxis()] = 1;
  return shape;
}

static bool areAlike(const Layer &a, const Layer &b) {
  Operation *first = getActivation(a), *second = getActivation(b);
  return haveSameKindAndAttributes(a.getAnchor(), b.getAnchor()) &&
         getShapeOfOneChannel(a) == getShapeOfOneChannel(b) &&
         (first && second ? haveSameKindAndAttributes(first, second) : first == second);
}

static Value buildMergedLayer(GraphBuilder &b, ArrayRef<Layer> layers) {
  const Layer &first = layers.front();
  SmallVector<Value> weights = llvm::map_to_vector(layers, [&](const Layer &layer) -> Value {
    return b.clone(*layer.getWeights().getDefiningOp())->getResult(0);
  });
  Value joined = b.make<ConcatOp>(weights, first.getWeightsChannelAxis());
  SmallVector<int64_t> shape(getTensorType(first.getResult()).getShape());
  shape[first.getChannelAxis()] = getTensorType(joined).getDimSize(first.getWeightsChannelAxis());
  Value result = rebuild(b, first.getAnchor(), {first.getInput(), joined}, shape);

  if (llvm::any_of(layers, [](const Layer &layer) { return bool(layer.getBias()); })) {
    SmallVector<Value> biases =
        llvm::map_to_vector(layers, [&](const Layer &layer) { return layer.buildMovedBias(b); });
    result = addBias(b, result, b.make<ConcatOp>(biases, 0), first.getChannelAxis());
  }
  Operation *activation = getActivation(first);
  return activation ? rebuild(b, activation, result, shape) : result;
}

/// f(x v + a), f(x w + b) -> slices of f(x [v w] + [a b])
template <typename Op>
static LogicalResult mergeSiblings(Op op, PatternRewriter &rewriter) {
  std::optional<Layer> root = Layer::startingAt(op);
  if (!root || !isMergeable(*root))
    return failure();
  SmallVector<Layer> layers;
  bool hasOtherSibling = false;
  for (OpOperand &use : root->getInput().getUses()) {
    Operation *user = use.getOwner();
    if (use.getOperandNumber() != 0 || !isa<Op>(user) || user->getBlock() != op->getBlock() ||
        isOpTriviallyDead(user))
      continue;
    std::optional<Layer> layer = Layer::startingAt(user);
    if (layer && isMergeable(*layer) && areAlike(*root, *layer))
      layers.push_back(*layer);
    else
      hasOtherSibling = true;
  }
  if (layers.size() < 2)
    return hasOtherSibling
               ? rewriter.notifyMatchFailure(op, "no sibling has constant weights of this shape, "
                                                 "these attributes and this activation")
               : failure();

  sortInBlockOrder(layers);
  GraphBuilder b(getFusedLocation(layers), layers.front().getAnchor(), rewriter.getListener());
  Value merged = buildMergedLayer(b, layers);
  SmallVector<Value> parts;
  int64_t offset = 0;
  for (const Layer &layer : layers) {
    parts.push_back(b.sliceAlong(merged, layer.getChannelAxis(), b.getIndexAttr(offset),
                                 b.getIndexAttr(layer.getChannelCount())));
    offset += layer.getChannelCount();
  }
  for (auto [layer, part] : llvm::zip_equal(layers, parts)) {
    if (Operation *activation = getActivation(layer))
      (void)replaceWithCast(rewriter, activation, part);
    layer.replaceWith(part, rewriter);
  }
  return success();
}

void ng::populateMergeSiblingPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "merge-sibling-convolutions", mergeSiblings<ConvolutionOp>);
  addPattern(patterns, "merge-sibling-dots", mergeSiblings<DotOp>);
}

namespace {
struct MergeSiblingsPass final : ng::impl::MergeSiblingsPassBase<MergeSiblingsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateMergeSiblingPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
