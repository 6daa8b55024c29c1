//===- CleanUp.cpp - What follows each round of rewrites ------------------===//

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::ng;

namespace {
/// Stays cached from a clean-up until a pass changes the function.
struct CleanMark {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CleanMark)
  explicit CleanMark(Operation *) {}
};

/// Runs its pipeline, unless nothing has changed since the last clean-up.
struct CleanUpPass final : PassWrapper<CleanUpPass, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CleanUpPass)

  explicit CleanUpPass(const CompileOptions &options) {
    pipeline.addPass(createResolveSizesPass());
    pipeline.addPass(createCanonicalizerPass(
        GreedyRewriteConfig().setUseTopDownTraversal().setRegionSimplificationLevel(
            GreedySimplifyRegionLevel::Disabled)));
    if (options.foldConstants)
      pipeline.addPass(createFoldConstantsPass({.releaseWeights = options.ownsWeights}));
    pipeline.addPass(createCSEPass());
  }

  StringRef getName() const override { return "CleanUpPass"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    pipeline.getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (!getCachedAnalysis<CleanMark>() && failed(runPipeline(pipeline, getOperation())))
      return signalPassFailure();
    getAnalysis<CleanMark>();
    // The pipeline's passes have been verified, and have dropped what they outdated.
    markAllAnalysesPreserved();
  }

  OpPassManager pipeline{func::FuncOp::getOperationName()};
};
} // namespace

void ng::buildCleanUpPipeline(OpPassManager &function, const CompileOptions &options) {
  function.addPass(std::make_unique<CleanUpPass>(options));
}
