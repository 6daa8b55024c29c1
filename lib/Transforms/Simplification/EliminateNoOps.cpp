//===- EliminateNoOps.cpp - Removes ops that compute nothing --------------===//

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

namespace mlir::ng {
#define GEN_PASS_DEF_ELIMINATENOOPSPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static bool isEmpty(Value tensor) {
  return llvm::is_contained(getTensorType(tensor).getShape(), 0);
}

/// These ops compute nothing: their expansions only drop an operand or a marker.
static LogicalResult expandPlaceholder(DecomposableOpInterface op, PatternRewriter &rewriter) {
  if (!isa<BroadcastLikeOp, ScalarConstantLikeOp, ShapeOfOp, StopGradientOp>(*op))
    return failure();
  decompose(rewriter, op);
  return success();
}

static LogicalResult replaceEmptyResults(ShapeRulesOpInterface op, PatternRewriter &rewriter) {
  auto isStaticAndEmpty = [](Value result) {
    return isEmpty(result) && getTensorType(result).hasStaticShape();
  };
  if (!llvm::all_of(op->getResults(), isStaticAndEmpty) || !isMemoryEffectFree(op))
    return failure();
  GraphBuilder b(op.getLoc(), rewriter);
  auto makeEmpty = [&](Value result) {
    return b.make<ConstantOp>(makeElements(getTensorType(result), ArrayRef<char>()));
  };
  rewriter.replaceOp(op, llvm::map_to_vector(op->getResults(), makeEmpty));
  return success();
}

static double getIdentity(Combiner combiner, Type type) {
  if (combiner == Combiner::Sum || combiner == Combiner::Product)
    return combiner == Combiner::Product;
  if (type.isInteger(1))
    return combiner == Combiner::Min;
  // Integers saturate.
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return combiner == Combiner::Min ? kInfinity : -kInfinity;
}

/// The value of every element of the result, if `op` has no elements to combine.
static std::optional<double> getValueOfNothing(Operation *op) {
  if (auto reduction = dyn_cast<ReductionOpInterface>(op); reduction && isEmpty(op->getOperand(0)))
    return getIdentity(reduction.getCombiner(), getElementType(op->getResult(0)));
  if (isa<ConvolutionOp, DotOp, SumPoolOp>(op) && isEmpty(op->getOperands().back()))
    return 0;
  return std::nullopt;
}

static LogicalResult replaceEmptyCombination(ShapeRulesOpInterface op, PatternRewriter &rewriter) {
  std::optional<double> value = getValueOfNothing(op);
  if (!value || isEmpty(op->getResult(0)))
    return failure();
  RankedTensorType type = getTensorType(op->getResult(0));
  if (!type.hasStaticShape())
    return rewriter.notifyMatchFailure(op, "the result's shape is dynamic");
  rewriter.replaceOpWithNewOp<ConstantOp>(op, makeSplat(type, *value));
  return success();
}

static LogicalResult dropEmptyInputs(ConcatOp op, PatternRewriter &rewriter) {
  auto inputs = llvm::filter_to_vector(op.getInputs(), [&](Value input) {
    return getTensorType(input).getDimSize(op.getAxis()) != 0;
  });
  if (inputs.empty() || inputs.size() == op.getInputs().size())
    return failure();
  rewriter.modifyOpInPlace(op, [&] { op.getInputsMutable().assign(inputs); });
  return success();
}

static LogicalResult broadcastPadding(PadOp op, PatternRewriter &rewriter) {
  RankedTensorType type = getTensorType(op);
  if (!isEmpty(op.getInput()) || !type.hasStaticShape())
    return failure();
  GraphBuilder b(op.getLoc(), rewriter);
  return replaceWithCast(rewriter, op, b.spread(op.getValue(), op, {}));
}

static LogicalResult dropEmptyUpdate(ReplaceSliceOp op, PatternRewriter &rewriter) {
  return isEmpty(op.getUpdate()) ? replaceWithCast(rewriter, op, op.getInput()) : failure();
}

void ng::populateEliminateNoOpPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "placeholder", expandPlaceholder);
  addPattern(patterns, "empty-result", replaceEmptyResults);
  addPattern(patterns, "empty-combination", replaceEmptyCombination);
  addPattern(patterns, "empty-concat-input", dropEmptyInputs);
  addPattern(patterns, "empty-pad-input", broadcastPadding);
  addPattern(patterns, "empty-update", dropEmptyUpdate);
}

namespace {
struct EliminateNoOpsPass final : ng::impl::EliminateNoOpsPassBase<EliminateNoOpsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateEliminateNoOpPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
