//===- FoldPadding.cpp - Moves zero padding into windows ------------------===//

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

namespace mlir::ng {
#define GEN_PASS_DEF_FOLDPADDINGPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// The pad that gives `input`, directly or through a transpose.
static PadOp findPad(Value input) {
  auto transpose = input.getDefiningOp<TransposeOp>();
  auto pad = (transpose ? transpose.getInput() : input).getDefiningOp<PadOp>();
  return pad && hasKnownRanks(pad) ? pad : nullptr;
}

/// Adds a pad of the input to the window of `op`, which moves along `axisCount` axes from
/// `firstAxis` on.
template <typename Op>
static LogicalResult foldPad(Op op, int64_t firstAxis, int64_t axisCount,
                             PatternRewriter &rewriter) {
  PadOp pad = findPad(op.getInput());
  if (!pad)
    return failure();
  if (getSplatValue(pad.getValue()) != 0)
    return rewriter.notifyMatchFailure(op, "the padding is not a constant zero");
  auto transpose = op.getInput().template getDefiningOp<TransposeOp>();
  SmallVector<int64_t> permutation =
      transpose ? SmallVector<int64_t>(transpose.getPermutation()) : getAxisRange(0, getRank(pad));

  SmallVector<WindowAxis> window = op.getWindow().getAxes(axisCount);
  for (auto [axis, padAxis] : llvm::enumerate(permutation)) {
    int64_t below = pad.getBelow()[padAxis], above = pad.getAbove()[padAxis];
    if (below < 0 || above < 0 || pad.getInterior()[padAxis] != 0)
      return rewriter.notifyMatchFailure(op, "the padding is negative or interior");
    if (below == 0 && above == 0)
      continue;
    int64_t position = int64_t(axis) - firstAxis;
    if (position < 0 || position >= axisCount)
      return rewriter.notifyMatchFailure(op, "the batch or the channels are padded");
    if (window[position].dataDilation != 1)
      return rewriter.notifyMatchFailure(op, "data dilation would spread the padding out");
    window[position].padBelow += below;
    window[position].padAbove += above;
  }

  Value input = GraphBuilder(op.getLoc(), rewriter).transpose(pad.getInput(), permutation);
  rewriter.modifyOpInPlace(op, [&] {
    op.getInputMutable().assign(input);
    op.setWindowAttr(WindowAttr::get(op.getContext(), window));
  });
  return success();
}

static LogicalResult foldIntoConvolution(ConvolutionOp op, PatternRewriter &rewriter) {
  return foldPad(op, op.getChannelsLast() ? 1 : 2, getRank(op) - 2, rewriter);
}

static LogicalResult foldIntoFilterGradient(ConvolutionBackpropFiltersOp op,
                                            PatternRewriter &rewriter) {
  return foldPad(op, 2, getRank(op) - 2, rewriter);
}

static LogicalResult foldIntoSumPool(SumPoolOp op, PatternRewriter &rewriter) {
  return foldPad(op, 0, getRank(op), rewriter);
}

/// The zeros count towards the mean, so the pool has to count all of its padding afterwards.
static LogicalResult foldIntoAveragePool(AvgPoolOp op, PatternRewriter &rewriter) {
  if (!findPad(op.getInput()))
    return failure();
  auto isPadded = [](const WindowAxis &axis) { return axis.padBelow != 0 || axis.padAbove != 0; };
  if (!op.getIncludePadding() && llvm::any_of(op.getWindow().getAxes(getRank(op)), isPadded))
    return rewriter.notifyMatchFailure(op, "the pool has padding that it does not count");
  if (failed(foldPad(op, 0, getRank(op), rewriter)))
    return failure();
  rewriter.modifyOpInPlace(op, [&] { op.setIncludePadding(true); });
  return success();
}

void ng::populateFoldPaddingPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "pad-into-convolution", foldIntoConvolution);
  addPattern(patterns, "pad-into-convolution", foldIntoFilterGradient);
  addPattern(patterns, "pad-into-pool", foldIntoSumPool);
  addPattern(patterns, "pad-into-pool", foldIntoAveragePool);
}

namespace {
struct FoldPaddingPass final : ng::impl::FoldPaddingPassBase<FoldPaddingPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateFoldPaddingPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
