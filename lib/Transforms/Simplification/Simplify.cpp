//===- Simplify.cpp - Replaces ops by cheaper ones ------------------------===//

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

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
  return replaceWithCast(rewriter, op, power);
}

static LogicalResult multiplyByReciprocal(DivideOp op, PatternRewriter &rewriter) {
  auto type = dyn_cast<FloatType>(getElementType(op));
  std::optional<double> divisor = getSplatValue(op.getRhs());
  if (!type || !divisor || !getKnownRank(op.getLhs()) ||
      !FloatAttr::get(type, *divisor).getValue().getExactInverse(nullptr))
    return rewriter.notifyMatchFailure(op, "the divisor has no exact reciprocal");
  GraphBuilder b(op.getLoc(), rewriter);
  return replaceWithCast(rewriter, op,
                         b.multiply(op.getLhs(), b.splatLike(op.getLhs(), 1 / *divisor)));
}

static LogicalResult dropFactorOfOne(MultiplyOp op, PatternRewriter &rewriter) {
  if (getSplatValue(op.getRhs()) == 1)
    return replaceWithCast(rewriter, op, op.getLhs());
  if (getSplatValue(op.getLhs()) == 1)
    return replaceWithCast(rewriter, op, op.getRhs());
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
  return replaceWithCast(
      rewriter, op, b.reshape(input, applyPermutation(b.getSizes(input), op.getPermutation())));
}

void ng::populateSimplifyPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "multiply-by-one", dropFactorOfOne);
  addPattern(patterns, "small-power", expandSmallPower);
  addPattern(patterns, "exact-reciprocal", multiplyByReciprocal);
  addPattern(patterns, "transpose-of-unit-axes", reshapeInsteadOfTranspose);
}

namespace {
struct SimplifyPass final : ng::impl::SimplifyPassBase<SimplifyPass> {
  using Base::Base;
  void runOnOperation() override {
    applyPatterns(getOperation(), populateSimplifyPatterns, disabledPatterns);
  }
};
} // namespace
