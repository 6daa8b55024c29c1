//===- BatchSteps.cpp - Joins the products of a sequence's steps ----------===//
//
// A step's input is a slice of a tensor that is complete before the first product, so no step can
// depend on another's result.
//
//===----------------------------------------------------------------------===//

#include "Layer.h"

#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

namespace mlir::ng {
#define GEN_PASS_DEF_BATCHSTEPSPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// The slice at a constant position that is the layer's input, directly or through a reshape.
static SliceOp findStep(const Layer &layer) {
  auto reshape = layer.getInput().getDefiningOp<ReshapeOp>();
  auto slice = (reshape ? reshape.getInput() : layer.getInput()).getDefiningOp<SliceOp>();
  return slice && hasKnownRanks(slice) && slice.getDynamicOffsets().empty() ? slice : nullptr;
}

/// Whether two slices of one tensor and size need the same checks at run time. Otherwise, the later
/// one would move up past the check of its bounds.
static bool needSameChecks(SliceOp a, SliceOp b) {
  return llvm::all_of(llvm::seq(getRank(a)), [&](int64_t axis) {
    return a.getStaticOffsets()[axis] == b.getStaticOffsets()[axis] ||
           (ShapedType::isStatic(a.getStaticSizes()[axis]) &&
            !getTensorType(a.getInput()).isDynamicDim(axis));
  });
}

/// Whether two products differ only in where their slices start.
static bool areStepsOfOneLayer(const Layer &a, const Layer &b) {
  auto dot = cast<DotOp>(a.getAnchor()), otherDot = cast<DotOp>(b.getAnchor());
  SliceOp slice = findStep(a), otherSlice = findStep(b);
  if (!otherSlice || dot->getBlock() != otherDot->getBlock() || a.getWeights() != b.getWeights() ||
      dot.getProperties() != otherDot.getProperties() ||
      slice.getInput() != otherSlice.getInput() || slice.getStrides() != otherSlice.getStrides() ||
      slice.getMixedSizes() != otherSlice.getMixedSizes() || !needSameChecks(slice, otherSlice))
    return false;
  auto reshape = a.getInput().getDefiningOp<ReshapeOp>();
  auto otherReshape = b.getInput().getDefiningOp<ReshapeOp>();
  return reshape && otherReshape ? reshape.getMixedShape() == otherReshape.getMixedShape()
                                 : reshape == otherReshape;
}

/// Searches from the sequence rather than from the weights, which all steps of a recurrence share.
static SmallVector<Layer> findAllSteps(const Layer &root) {
  SmallVector<Layer> layers;
  auto addProductsOf = [&](Value input) {
    for (OpOperand &use : input.getUses())
      if (use.getOperandNumber() == 0 && isa<DotOp>(use.getOwner()) && !use.getOwner()->use_empty())
        if (std::optional<Layer> layer = Layer::startingAt(use.getOwner());
            layer && areStepsOfOneLayer(root, *layer))
          layers.push_back(*layer);
  };
  for (Operation *user : findStep(root).getInput().getUsers()) {
    auto slice = dyn_cast<SliceOp>(user);
    if (!slice)
      continue;
    addProductsOf(slice);
    for (Operation *sliceUser : slice->getUsers())
      if (auto reshape = dyn_cast<ReshapeOp>(sliceUser))
        addProductsOf(reshape);
  }
  return layers;
}

/// Stacks the steps' inputs along a new first axis, using only what the earliest step does.
static Value stackInputs(GraphBuilder &b, ArrayRef<Layer> layers) {
  SliceOp first = findStep(layers.front());
  auto reshape = layers.front().getInput().getDefiningOp<ReshapeOp>();
  Sizes shape = reshape ? reshape.getMixedShape() : first.getMixedSizes();
  shape.insert(shape.begin(), b.getIndexAttr(1));
  SmallVector<Value> steps = llvm::map_to_vector(layers, [&](const Layer &layer) {
    return b.reshape(b.make<SliceOp>(first.getInput(), findStep(layer).getMixedOffsets(),
                                     first.getMixedSizes(), first.getStrides()),
                     shape);
  });
  return b.make<ConcatOp>(steps, 0);
}

/// x[0] w + b, x[1] w + b, ... -> slices of [x[0] x[1] ...] w + b
static LogicalResult batchStepProducts(DotOp op, PatternRewriter &rewriter) {
  std::optional<Layer> root = Layer::startingAt(op);
  if (!root || op.getBatch() != 0 || !findStep(*root))
    return failure();
  SmallVector<Layer> layers = findAllSteps(*root);
  if (layers.size() < 2)
    return failure();

  sortInBlockOrder(layers);
  bool sharesBias =
      root->getBias() && root->hasMovableBias() &&
      llvm::all_of(layers, [&](const Layer &layer) { return layer.getBias() == root->getBias(); });
  GraphBuilder b(getFusedLocation(layers), layers.front().getAnchor(), rewriter.getListener());
  Value products =
      b.make<DotOp>(stackInputs(b, layers), op.getRhs(), op.getContract(), /*batch=*/0);
  if (sharesBias)
    products = addBias(b, products, root->buildMovedBias(b), getRank(products) - 1);

  Sizes shape = b.getSizes(products);
  SmallVector<Value> results = llvm::map_to_vector(llvm::seq(layers.size()), [&](size_t step) {
    return b.reshape(b.sliceAlong(products, 0, b.getIndexAttr(step), b.getIndexAttr(1)),
                     ArrayRef(shape).drop_front());
  });
  for (auto [layer, result] : llvm::zip_equal(layers, results)) {
    if (sharesBias)
      layer.replaceWith(result, rewriter);
    else
      (void)replaceWithCast(rewriter, layer.getAnchor(), result);
  }
  return success();
}

void ng::populateBatchStepPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "batch-step-products", batchStepProducts);
}

namespace {
struct BatchStepsPass final : ng::impl::BatchStepsPassBase<BatchStepsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateBatchStepPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
