//===- Simplify.cpp - Replaces ops by cheaper ones ------------------------===//

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::ng {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static LogicalResult replace(Operation *op, Value value, PatternRewriter &rewriter) {
  rewriter.replaceOp(op,
                     GraphBuilder(op->getLoc(), rewriter).castTo(value, op->getResultTypes()[0]));
  return success();
}

static LogicalResult expandSmallPower(PowerOp op, PatternRewriter &rewriter) {
  std::optional<double> exponent = getSplatValue(op.getRhs());
  if (!isa<FloatType>(getElementType(op)) || (exponent != 1 && exponent != 2 && exponent != 3))
    return rewriter.notifyMatchFailure(op, "not a float to the power of 1, 2 or 3");
  if (exponent == 3 && getElementType(op).getIntOrFloatBitWidth() < 32)
    return rewriter.notifyMatchFailure(op, "a narrow float would be rounded twice");
  GraphBuilder b(op.getLoc(), rewriter);
  Value power = op.getLhs();
  for (int factors = 1; factors < *exponent; ++factors)
    power = b.multiply(power, op.getLhs());
  return replace(op, power, rewriter);
}

static LogicalResult multiplyByReciprocal(DivideOp op, PatternRewriter &rewriter) {
  auto type = dyn_cast<FloatType>(getElementType(op));
  std::optional<double> divisor = getSplatValue(op.getRhs());
  if (!type || !divisor || !getKnownRank(op.getLhs()) ||
      !FloatAttr::get(type, *divisor).getValue().getExactInverse(nullptr))
    return rewriter.notifyMatchFailure(op, "the divisor has no exact reciprocal");
  GraphBuilder b(op.getLoc(), rewriter);
  return replace(op, b.multiply(op.getLhs(), b.splatLike(op.getLhs(), 1 / *divisor)), rewriter);
}

static LogicalResult dropFactorOfOne(MultiplyOp op, PatternRewriter &rewriter) {
  if (getSplatValue(op.getRhs()) == 1)
    return replace(op, op.getLhs(), rewriter);
  if (getSplatValue(op.getLhs()) == 1)
    return replace(op, op.getRhs(), rewriter);
  return rewriter.notifyMatchFailure(op, "neither factor is one");
}

static LogicalResult reshapeInsteadOfTranspose(TransposeOp op, PatternRewriter &rewriter) {
  Value input = op.getInput();
  if (!getKnownRank(input) ||
      !llvm::is_sorted(llvm::filter_to_vector(op.getPermutation(), [&](int64_t axis) {
        return getTensorType(input).getDimSize(axis) != 1;
      })))
    return rewriter.notifyMatchFailure(op, "elements change their order");
  GraphBuilder b(op.getLoc(), rewriter);
  return replace(op, b.reshape(input, applyPermutation(b.getSizes(input), op.getPermutation())),
                 rewriter);
}

void ng::populateSimplifyPatterns(RewritePatternSet &patterns) {
  patterns.add(dropFactorOfOne);
  patterns.add(expandSmallPower);
  patterns.add(multiplyByReciprocal);
  patterns.add(reshapeInsteadOfTranspose);
}

namespace {
struct SimplifyPass final : ng::impl::SimplifyPassBase<SimplifyPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateSimplifyPatterns(patterns);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
  }
};
} // namespace
