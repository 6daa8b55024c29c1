//===- RaiseBatches.cpp - Recognizes an op on each slice of a tensor ------===//

#include "Matchers.h"

#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

namespace mlir::ng {
#define GEN_PASS_DEF_RAISEBATCHESPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::raising;

/// The ops that make the inputs of `concat`, if there are several and each is an `Op`.
template <typename Op>
static SmallVector<Op> matchPieces(ConcatOp concat, bool skipsReshapes) {
  SmallVector<Op> pieces;
  for (Value input : concat.getInputs()) {
    Value reshaped = skipsReshapes ? matchUnary<ReshapeOp>(input) : nullptr;
    auto piece = (reshaped ? reshaped : input).getDefiningOp<Op>();
    if (!piece || !hasKnownRanks(piece))
      return {};
    pieces.push_back(piece);
  }
  if (pieces.size() < 2 || !getTensorType(concat).hasStaticShape())
    return {};
  return pieces;
}

template <typename Op>
static SmallVector<Value> getOperandOfEach(const SmallVector<Op> &ops, unsigned position) {
  return llvm::map_to_vector(ops, [&](Op op) { return op->getOperand(position); });
}

template <typename Op>
static bool isAnyShared(ConcatOp concat, const SmallVector<Op> &pieces) {
  return llvm::any_of(concat.getInputs(), isShared) ||
         llvm::any_of(pieces, [](Op piece) { return isShared(piece); });
}

static LogicalResult raiseBatchedDot(ConcatOp op, PatternRewriter &rewriter) {
  SmallVector<DotOp> dots = matchPieces<DotOp>(op, /*skipsReshapes=*/true);
  if (dots.empty() ||
      !llvm::all_of(dots, [](DotOp dot) { return isMatrixProduct(dot) && dot.getBatch() == 0; }))
    return failure();
  std::optional<Permuted> lhs = matchStack(getOperandOfEach(dots, 0));
  std::optional<Permuted> rhs = matchStack(getOperandOfEach(dots, 1));
  if (!lhs && !rhs)
    return failure();
  if (!lhs || !rhs)
    return rewriter.notifyMatchFailure(op, "one side is not all the slices of a tensor, in order");
  if (op.getAxis() != 0)
    return rewriter.notifyMatchFailure(op, "the products are not joined along axis 0");
  if (isAnyShared(op, dots))
    return rewriter.notifyMatchFailure(op, "a product has another user");

  // Along axis 0 the products simply follow one another, however each was reshaped.
  GraphBuilder b(op.getLoc(), rewriter);
  Value left = lhs->build(b), right = rhs->build(b);
  Value batched = b.make<DotOp>(left, right, /*contract=*/1, /*batch=*/1);
  return replaceWithCast(rewriter, op, b.reshape(batched, b.getSizes(op)));
}

static LogicalResult raiseGroupedConvolution(ConcatOp op, PatternRewriter &rewriter) {
  SmallVector<ConvolutionOp> groups = matchPieces<ConvolutionOp>(op, /*skipsReshapes=*/false);
  if (groups.empty())
    return failure();
  std::optional<Tiling> input = matchTiling(getOperandOfEach(groups, 0));
  if (!input)
    return failure();
  ConvolutionOp first = groups.front();
  int64_t channelAxis = first.getChannelsLast() ? getRank(op) - 1 : 1;
  if (input->axis != channelAxis || op.getAxis() != channelAxis)
    return rewriter.notifyMatchFailure(op, "the slices or the concat are not along the channels");
  if (!llvm::all_of(groups, [&](ConvolutionOp group) {
        return group.getProperties() == first.getProperties() &&
               group.getFilters().getType() == first.getFilters().getType() &&
               group.getType() == first.getType() && group.getType().hasStaticShape() &&
               getTensorType(group.getFilters()).hasStaticShape();
      }))
    return rewriter.notifyMatchFailure(op, "the convolutions differ in their filters or windows");
  if (isAnyShared(op, groups))
    return rewriter.notifyMatchFailure(op, "a convolution has another user");

  GraphBuilder b(op.getLoc(), rewriter);
  SmallVector<Value> pieces = getOperandOfEach(groups, 1);
  std::optional<Tiling> whole = matchTiling(pieces);
  Value filters = whole && whole->axis == 0 ? whole->source : b.make<ConcatOp>(pieces, 0);
  return replaceWithCast(rewriter, op,
                         b.make<ConvolutionOp>(input->source, filters, first.getWindow(),
                                               first.getGroups() * std::ssize(groups),
                                               first.getChannelsLast()));
}

void ng::populateRaiseBatchPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "raise-batched-dot", raiseBatchedDot);
  addPattern(patterns, "raise-grouped-convolution", raiseGroupedConvolution);
}

namespace {
struct RaiseBatchesPass final : ng::impl::RaiseBatchesPassBase<RaiseBatchesPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateRaiseBatchPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
