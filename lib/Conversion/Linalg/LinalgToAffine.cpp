//===- LinalgToAffine.cpp - Affine loops where they are valid -------------===//

#include "ngdialect/Conversion/Passes.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::ng {
#define GEN_PASS_DEF_LINALGTOAFFINEPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
struct LinalgToAffinePass final : ng::impl::LinalgToAffinePassBase<LinalgToAffinePass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](linalg::LinalgOp op) {
      if (!op.hasPureBufferSemantics())
        return;
      rewriter.setInsertionPoint(op);
      bool isAffine = !op.hasDynamicShape() || op->getParentOp()->hasTrait<OpTrait::AffineScope>();
      if (succeeded(isAffine ? linalg::linalgOpToAffineLoops(rewriter, op)
                             : linalg::linalgOpToLoops(rewriter, op)))
        rewriter.eraseOp(op);
    });
    // A `linalg.index` passes for a symbol, and the induction variable that replaces it does not.
    RewritePatternSet patterns(&getContext());
    affine::AffineApplyOp::getCanonicalizationPatterns(patterns, &getContext());
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
  }
};
} // namespace
