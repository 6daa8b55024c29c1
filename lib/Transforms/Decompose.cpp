//===- Decompose.cpp - Expands composite ops ------------------------------===//

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/LibraryCalls.h"
#include "ngdialect/Transforms/Passes.h"

namespace mlir::ng {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

void ng::decomposeAll(Operation *root, function_ref<bool(Operation *)> shouldExpand) {
  IRRewriter rewriter(root->getContext());
  // Each sweep removes one level of nesting among composites.
  for (bool changed = true; changed;) {
    changed = false;
    root->walk([&](DecomposableOpInterface op) {
      if (!hasRankedOperands(op) || !shouldExpand(op))
        return;
      decompose(rewriter, op);
      changed = true;
    });
  }
}

namespace {
struct DecomposePass final : ng::impl::DecomposePassBase<DecomposePass> {
  using Base::Base;
  void runOnOperation() override {
    decomposeAll(getOperation(), [&](Operation *op) {
      return !llvm::is_contained(keep, op->getName().getStringRef()) && !isInLibraryCall(op);
    });
  }
};
} // namespace
