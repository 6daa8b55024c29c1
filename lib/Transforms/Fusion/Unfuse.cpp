//===- Unfuse.cpp - Dissolves fusions -------------------------------------===//

#include "ngdialect/Dialect/NgOps.h"
#include "ngdialect/Transforms/Passes.h"

namespace mlir::ng {
#define GEN_PASS_DEF_UNFUSEPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
struct UnfusePass final : ng::impl::UnfusePassBase<UnfusePass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](FusionOp fusion) { fusion.dissolve(rewriter); });
  }
};
} // namespace
