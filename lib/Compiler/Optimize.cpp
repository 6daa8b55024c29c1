//===- Optimize.cpp - The graph optimizer ---------------------------------===//

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::ng;

void ng::buildCleanUpPipeline(OpPassManager &function, const CompileOptions &options) {
  function.addPass(createResolveSizesPass());
  function.addPass(createCanonicalizerPass());
  if (options.foldConstants)
    function.addPass(createFoldConstantsPass({.releaseWeights = true}));
  function.addPass(createCSEPass());
}

void ng::buildGraphOptimizationPipeline(OpPassManager &function, const CompileOptions &options) {
  const SmallVector<std::string> &disabled = options.disabledPatterns;
  function.addPass(createEliminateNoOpsPass({disabled}));
  function.addPass(createShareConstantsPass());
  buildCleanUpPipeline(function, options);
  function.addPass(createSimplifyPass({disabled}));
  function.addPass(createSimplifyMovementPass({disabled}));
  function.addPass(createRaiseActivationsPass({disabled}));
  function.addPass(createRaiseNormalizationsPass({disabled}));
  function.addPass(createRaiseAttentionPass({disabled}));
  function.addPass(createRaiseBatchesPass({disabled}));
  function.addPass(createRaiseLstmPass({disabled}));
  buildCleanUpPipeline(function, options);
  // Last, so that the patterns above see the layouts that exporters write.
  function.addPass(createSinkTransposesPass({disabled}));
  function.addPass(createSimplifyMovementPass({disabled}));
  function.addPass(createSinkReshapesPass({disabled}));
  buildCleanUpPipeline(function, options);
}

void ng::buildOptimizePipeline(OpPassManager &pm, const CompileOptions &options) {
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  OpPassManager &function = pm.nest<func::FuncOp>();
  function.addPass(createUnfusePass());
  function.addPass(createCheckSizesPass());
  buildGraphOptimizationPipeline(function, options);
  function.addPass(createFusePass());
}
