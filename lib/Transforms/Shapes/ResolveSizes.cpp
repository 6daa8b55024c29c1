//===- ResolveSizes.cpp - Traces sizes back to the inputs -----------------===//

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/SymbolicShapes.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ng {
#define GEN_PASS_DEF_RESOLVESIZESPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// What `op`'s result can be replaced with, if anything.
static Value resolve(Operation *op, SymbolicShapes &shapes) {
  GraphBuilder b(op->getLoc(), op);
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    AffineExpr size = shapes.getSize(dim.getResult());
    auto symbol = dyn_cast<AffineSymbolExpr>(size);
    if (symbol && shapes.getSource(symbol.getPosition()).value == dim.getResult())
      return nullptr;
    return b.asValue(shapes.materialize(b, op->getLoc(), size));
  }
  if (!isa<ReshapeOp, SliceOp>(op))
    return nullptr;
  Value input = op->getOperand(0), result = op->getResult(0);
  if (input.getType() == result.getType() && getKnownRank(input) &&
      shapes.getShape(input) == shapes.getShape(result))
    return input;
  return nullptr;
}

void ng::resolveSizes(Operation *root) {
  // The analysis needs the function unchanged, so all replacements wait for the end.
  SymbolicShapes shapes;
  SmallVector<std::pair<Operation *, Value>> replacements;
  root->walk([&](Operation *op) {
    if (op->getNumResults() == 1 && !isa<FusionOp>(op->getParentOp()))
      if (Value replacement = resolve(op, shapes))
        replacements.emplace_back(op, replacement);
  });
  // Backwards, since a replacement may be the result of an earlier op in the list.
  IRRewriter rewriter(root->getContext());
  for (auto [op, replacement] : llvm::reverse(replacements))
    rewriter.replaceOp(op, replacement);
}

namespace {
struct ResolveSizesPass final : ng::impl::ResolveSizesPassBase<ResolveSizesPass> {
  void runOnOperation() override { resolveSizes(getOperation()); }
};
} // namespace
