//===- CoalesceLoops.cpp - Merges loops over contiguous memory ------------===//

#include "Loops.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/SymbolicShapes.h"

namespace mlir::ng {
#define GEN_PASS_DEF_COALESCELOOPSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// Whether the nest would do the same with `i` at 0, and `j` running on to `i * count + j`.
static bool canCoalesce(scf::ForOp outer, scf::ForOp inner) {
  if (&outer.getBody()->front() != inner ||
      inner->getNextNode() != outer.getBody()->getTerminator() ||
      !llvm::equal(inner.getInitArgs(), outer.getRegionIterArgs()) ||
      !llvm::equal(inner.getResults(), outer.getYieldedValues()))
    return false;
  IndexExpressions expressions;
  AffineExpr i = expressions.get(outer.getInductionVar()),
             j = expressions.get(inner.getInductionVar());
  DenseMap<AffineExpr, AffineExpr> merged{{i, getAffineConstantExpr(0, outer.getContext())},
                                          {j, i * expressions.get(inner.getUpperBound()) + j}};
  auto isUnchanged = [&](Operation *user) {
    auto apply = dyn_cast<affine::AffineApplyOp>(user);
    return apply && SymbolicShapes::normalize(expressions.get(apply)) ==
                        SymbolicShapes::normalize(expressions.get(apply).replace(merged));
  };
  return llvm::all_of(outer.getInductionVar().getUsers(), isUnchanged) &&
         llvm::all_of(inner.getInductionVar().getUsers(), isUnchanged);
}

namespace {
struct CoalesceLoopsPass final : ng::impl::CoalesceLoopsPassBase<CoalesceLoopsPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    if (isScheduled(kernel))
      return;
    IRRewriter rewriter(&getContext());
    kernel.walk([&](scf::ForOp outer) {
      auto inner = dyn_cast<scf::ForOp>(outer.getBody()->front());
      if (!inner || !canCoalesce(outer, inner))
        return;
      // Bounds live outside all loops.
      GraphBuilder b(outer.getLoc(), kernel.front().findAncestorOpInBlock(*outer));
      inner.setUpperBound(b.asValue(affine::makeComposedFoldedAffineApply(
          b, b.getLoc(), b.getAffineSymbolExpr(0) * b.getAffineSymbolExpr(1),
          getAsOpFoldResult(ValueRange{outer.getUpperBound(), inner.getUpperBound()}))));
      outer.setUpperBound(outer.getStep());
      (void)outer.promoteIfSingleIteration(rewriter);
    });
  }
};
} // namespace
