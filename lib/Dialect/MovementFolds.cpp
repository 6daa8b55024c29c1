//===- MovementFolds.cpp - Canonical forms of data movement ---------------===//

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ng;

/// Folds an op that rearranges a splat, or that leaves its input as it is.
static OpFoldResult foldRearrangement(Operation *op, Attribute input, bool isIdentity) {
  auto type = cast<ShapedType>(op->getResult(0).getType());
  if (isIdentity && op->getOperand(0).getType() == type)
    return op->getOperand(0);
  if (auto splat = dyn_cast_if_present<SplatElementsAttr>(input); splat && type.hasStaticShape())
    return splat.resizeSplat(type);
  return nullptr;
}

static bool hasStaticShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).hasStaticShape();
}

static bool isZero(ArrayRef<int64_t> list) {
  return llvm::all_of(list, [](int64_t entry) { return entry == 0; });
}

/// Moves the constant operands of a list into its static form, and says whether there were any.
/// Constants that break the op's rules stay operands, so that a run reports them.
static bool makeConstantsStatic(Operation *op, MutableOperandRange values, StringAttr listName) {
  auto original = cast<DenseI64ArrayAttr>(*op->getInherentAttr(listName));
  SmallVector<Value> originalValues = OperandRange(values);
  Sizes list = getMixedValues(original, originalValues, op->getContext());
  if (failed(foldDynamicIndexList(list, /*onlyNonNegative=*/true)))
    return false;
  auto [constants, remaining] = decomposeMixedValues(list);
  op->setInherentAttr(listName, DenseI64ArrayAttr::get(op->getContext(), constants));
  values.assign(remaining);
  if (succeeded(ShapeRules(op->getContext()).read(op)))
    return true;
  op->setInherentAttr(listName, original);
  values.assign(originalValues);
  return false;
}

OpFoldResult TransposeOp::fold(FoldAdaptor adaptor) {
  if (auto inner = getInput().getDefiningOp<TransposeOp>()) {
    setPermutation(applyPermutation(inner.getPermutation(), getPermutation()));
    getInputMutable().assign(inner.getInput());
    OpFoldResult identity = foldRearrangement(*this, {}, isIdentityPermutation(getPermutation()));
    return identity ? identity : getResult();
  }
  return foldRearrangement(*this, adaptor.getInput(), isIdentityPermutation(getPermutation()));
}

/// transpose(broadcast(x)) -> broadcast(transpose(x)), which moves fewer elements, or none.
LogicalResult TransposeOp::canonicalize(TransposeOp op, PatternRewriter &rewriter) {
  auto broadcast = op.getInput().getDefiningOp<BroadcastOp>();
  if (!broadcast || !getKnownRank(broadcast.getInput()))
    return rewriter.notifyMatchFailure(op, "the input is not a broadcast of a ranked tensor");
  SmallVector<int64_t> keptAxes = getOtherAxes(op.getPermutation().size(), broadcast.getAxes());
  SmallVector<int64_t> newAxes, permutation;
  for (auto [axis, source] : llvm::enumerate(op.getPermutation())) {
    if (const auto *kept = llvm::find(keptAxes, source); kept != keptAxes.end())
      permutation.push_back(kept - keptAxes.begin());
    else
      newAxes.push_back(axis);
  }
  GraphBuilder b(op.getLoc(), rewriter);
  Value result = b.make<BroadcastOp>(
      b.transpose(broadcast.getInput(), permutation),
      applyPermutation(broadcast.getMixedShape(), op.getPermutation()), newAxes);
  rewriter.replaceOp(op, b.castTo(result, op.getType()));
  return success();
}

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  if (OpFoldResult folded = foldRearrangement(*this, adaptor.getInput(), hasStaticShape(*this)))
    return folded;
  if (auto inner = getInput().getDefiningOp<ReshapeOp>()) {
    // With a dynamic shape in between, the two ends may differ in size: an error for a run.
    Value source = inner.getInput();
    if (hasStaticShape(source) && hasStaticShape(*this) &&
        getTensorType(source).getNumElements() != getType().getNumElements())
      return nullptr;
    getInputMutable().assign(source);
    return getResult();
  }
  return makeConstantsStatic(*this, getDynamicShapeMutable(), getStaticShapeAttrName())
             ? getResult()
             : nullptr;
}

OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  if (makeConstantsStatic(*this, getDynamicShapeMutable(), getStaticShapeAttrName()))
    return getResult();
  return foldRearrangement(*this, adaptor.getInput(), getAxes().empty());
}

/// broadcast(broadcast(x)) -> broadcast(x)
LogicalResult BroadcastOp::canonicalize(BroadcastOp op, PatternRewriter &rewriter) {
  auto inner = op.getInput().getDefiningOp<BroadcastOp>();
  if (!inner)
    return rewriter.notifyMatchFailure(op, "the input is not a broadcast");
  SmallVector<int64_t> axes(op.getAxes());
  SmallVector<int64_t> keptAxes = getOtherAxes(op.getStaticShape().size(), axes);
  for (int64_t axis : inner.getAxes())
    axes.push_back(keptAxes[axis]);
  llvm::sort(axes);
  rewriter.modifyOpInPlace(op, [&] {
    op.getInputMutable().assign(inner.getInput());
    op.setAxes(axes);
  });
  return success();
}

OpFoldResult IotaOp::fold(FoldAdaptor) {
  return makeConstantsStatic(*this, getDynamicShapeMutable(), getStaticShapeAttrName())
             ? getResult()
             : nullptr;
}

OpFoldResult SliceOp::fold(FoldAdaptor adaptor) {
  if (makeConstantsStatic(*this, getDynamicOffsetsMutable(), getStaticOffsetsAttrName()) ||
      makeConstantsStatic(*this, getDynamicSizesMutable(), getStaticSizesAttrName()))
    return getResult();
  return foldRearrangement(*this, adaptor.getInput(), hasStaticShape(*this));
}

OpFoldResult ReplaceSliceOp::fold(FoldAdaptor) {
  if (makeConstantsStatic(*this, getDynamicOffsetsMutable(), getStaticOffsetsAttrName()))
    return getResult();
  return hasStaticShape(*this) && getUpdate().getType() == getType() ? getUpdate() : nullptr;
}

OpFoldResult ConcatOp::fold(FoldAdaptor) {
  return foldRearrangement(*this, {}, getInputs().size() == 1);
}

OpFoldResult PadOp::fold(FoldAdaptor) {
  return foldRearrangement(*this, {},
                           isZero(getBelow()) && isZero(getAbove()) && isZero(getInterior()));
}

OpFoldResult ReverseOp::fold(FoldAdaptor adaptor) {
  return foldRearrangement(*this, adaptor.getInput(), getAxes().empty());
}
