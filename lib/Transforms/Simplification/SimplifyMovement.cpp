//===- SimplifyMovement.cpp - Shortens chains of data movement ------------===//

#include "../Sinking/Permutation.h"

#include "ngdialect/Transforms/LibraryCalls.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_SIMPLIFYMOVEMENTPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static LogicalResult reshapeInsteadOfTranspose(TransposeOp op, PatternRewriter &rewriter) {
  Value input = op.getInput();
  if (movesElements(getTensorType(input).getShape(), op.getPermutation()) || isInLibraryCall(op))
    return failure();
  GraphBuilder b(op.getLoc(), rewriter);
  return replaceWithCast(
      rewriter, op, b.reshape(input, applyPermutation(b.getSizes(input), op.getPermutation())));
}

/// broadcast(reshape(x)) -> broadcast(x), if the reshape only adds axes of size 1.
static LogicalResult broadcastUnitAxes(BroadcastOp op, PatternRewriter &rewriter) {
  auto reshape = op.getInput().getDefiningOp<ReshapeOp>();
  if (!reshape || !hasKnownRanks(reshape))
    return failure();
  ArrayRef<int64_t> remaining = getTensorType(reshape.getInput()).getShape();
  if (llvm::count_if(remaining, ShapedType::isDynamic) > 1 || llvm::is_contained(remaining, 0))
    return rewriter.notifyMatchFailure(op, "the element count does not settle the sizes");
  SmallVector<int64_t> keptAxes;
  for (auto [axis, size] : llvm::zip_equal(getOtherAxes(getRank(op), op.getAxes()),
                                           getTensorType(reshape).getShape())) {
    if (!remaining.empty() && size == remaining.front()) {
      remaining = remaining.drop_front();
      keptAxes.push_back(axis);
    } else if (size != 1) {
      return rewriter.notifyMatchFailure(op, "the reshape splits or merges axes");
    }
  }
  if (!remaining.empty())
    return rewriter.notifyMatchFailure(op, "the reshape removes axes");
  GraphBuilder b(op.getLoc(), rewriter);
  return replaceWithCast(
      rewriter, op,
      b.broadcast(reshape.getInput(), op.getMixedShape(), getOtherAxes(getRank(op), keptAxes)));
}

static LogicalResult composeSlices(SliceOp op, PatternRewriter &rewriter) {
  auto inner = op.getInput().getDefiningOp<SliceOp>();
  if (!inner)
    return failure();
  GraphBuilder b(op.getLoc(), rewriter);
  Sizes offsets = op.getMixedOffsets();
  SmallVector<int64_t> strides(op.getStrides());
  for (auto [offset, stride, innerOffset, innerStride] :
       llvm::zip_equal(offsets, strides, inner.getMixedOffsets(), inner.getStrides())) {
    offset = b.computeSize(b.getAffineSymbolExpr(0) + b.getAffineSymbolExpr(1) * innerStride,
                           {innerOffset, offset});
    stride *= innerStride;
  }
  return replaceWithCast(rewriter, op,
                         b.make<SliceOp>(inner.getInput(), offsets, op.getMixedSizes(), strides));
}

static LogicalResult sliceOneInput(SliceOp op, PatternRewriter &rewriter) {
  auto concat = op.getInput().getDefiningOp<ConcatOp>();
  if (!concat || !hasKnownRanks(concat))
    return failure();
  int64_t axis = concat.getAxis();
  int64_t offset = op.getStaticOffsets()[axis], size = op.getStaticSizes()[axis];
  for (Value input : concat.getInputs()) {
    int64_t extent = getTensorType(input).getDimSize(axis);
    if (ShapedType::isDynamicShape({offset, size, extent}) || offset < 0)
      break;
    if (offset + (size - 1) * op.getStrides()[axis] < extent) {
      GraphBuilder b(op.getLoc(), rewriter);
      Sizes offsets = op.getMixedOffsets();
      offsets[axis] = b.getIndexAttr(offset);
      return replaceWithCast(rewriter, op,
                             b.make<SliceOp>(input, offsets, op.getMixedSizes(), op.getStrides()));
    }
    offset -= extent;
  }
  return rewriter.notifyMatchFailure(op, "the slice is not known to lie within one input");
}

/// The static slice with unit strides that `tensor` is, or is a reshape of.
static SliceOp getDenseSlice(Value tensor) {
  if (auto reshape = tensor.getDefiningOp<ReshapeOp>())
    tensor = reshape.getInput();
  auto slice = tensor.getDefiningOp<SliceOp>();
  if (!slice || slice->getNumOperands() > 1 ||
      llvm::any_of(slice.getStrides(), [](int64_t stride) { return stride != 1; }))
    return nullptr;
  return slice;
}

/// Neighbouring slices, each perhaps reshaped, that are joined again are one slice.
static LogicalResult joinSlices(ConcatOp op, PatternRewriter &rewriter) {
  auto slices = llvm::map_to_vector(op.getInputs(), getDenseSlice);
  auto hasOtherSource = [&](SliceOp slice) {
    return !slice || slice.getInput() != slices[0].getInput();
  };
  if (slices.size() < 2 || !getTensorType(op).hasStaticShape() ||
      llvm::any_of(slices, hasOtherSource))
    return failure();
  ArrayRef<int64_t> start = slices[0].getStaticOffsets();
  size_t axis = llvm::mismatch(start, slices[1].getStaticOffsets()).first - start.begin();
  if (axis == start.size())
    return rewriter.notifyMatchFailure(op, "the slices overlap");

  SmallVector<int64_t> offsets(start), sizes(slices[0].getStaticSizes());
  for (SliceOp slice : slices) {
    sizes[axis] = slice.getStaticSizes()[axis];
    if (!llvm::equal(slice.getStaticOffsets(), offsets) ||
        !llvm::equal(slice.getStaticSizes(), sizes))
      return rewriter.notifyMatchFailure(op, "the slices do not follow one another along one axis");
    offsets[axis] += sizes[axis];
  }
  sizes[axis] = offsets[axis] - start[axis];
  ArrayRef<int64_t> shape = getTensorType(op).getShape();
  if (ShapedType::getNumElements(ArrayRef(sizes).take_front(axis)) !=
      ShapedType::getNumElements(shape.take_front(op.getAxis())))
    return rewriter.notifyMatchFailure(op, "the slices are joined along another axis");

  GraphBuilder b(op.getLoc(), rewriter);
  Value joined = b.make<SliceOp>(slices[0].getInput(), b.getSizes(start), b.getSizes(sizes),
                                 slices[0].getStrides());
  return replaceWithCast(rewriter, op, b.reshape(joined, b.getSizes(shape)));
}

void ng::populateSimplifyMovementPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "transpose-of-unit-axes", reshapeInsteadOfTranspose);
  addPattern(patterns, "broadcast-of-reshape", broadcastUnitAxes);
  addPattern(patterns, "slice-of-slice", composeSlices);
  addPattern(patterns, "slice-of-concat", sliceOneInput);
  addPattern(patterns, "concat-of-slices", joinSlices);
}

namespace {
struct SimplifyMovementPass final : ng::impl::SimplifyMovementPassBase<SimplifyMovementPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateSimplifyMovementPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
