//===- SquareOfAbs.cpp - A pattern and a pass from outside ----------------===//
//
// A plugin for the stock mlir-opt; docs/optimizer.md explains it.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;
using namespace mlir::ng;

/// abs(x) * abs(x) -> x * x
static LogicalResult dropAbsOfSquare(MultiplyOp op, PatternRewriter &rewriter) {
  auto abs = op.getLhs().getDefiningOp<AbsOp>();
  if (!abs || op.getLhs() != op.getRhs() || !hasKnownRanks(abs))
    return failure();
  if (!llvm::all_of(abs->getUsers(), [&](Operation *user) { return user == op; }))
    return rewriter.notifyMatchFailure(op, "the absolute value is needed anyway");
  GraphBuilder b(op.getLoc(), rewriter);
  return replaceWithCast(rewriter, op, b.multiply(abs.getInput(), abs.getInput()));
}

static void populateExamplePatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "square-of-abs", dropAbsOfSquare);
}

namespace {
struct ExamplePass final : PassWrapper<ExamplePass, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExamplePass)

  StringRef getArgument() const override { return "example"; }
  void runOnOperation() override {
    applyPatterns(getOperation(), populateExamplePatterns, /*disabled=*/{});
  }
};
} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "example", "1",
          [](DialectRegistry *registry) { registry->insert<NgDialect>(); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "example", "1", [] { PassRegistration<ExamplePass>(); }};
}
