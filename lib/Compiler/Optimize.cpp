//===- Optimize.cpp - The graph optimizer ---------------------------------===//

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::ng;

static void addFoldingPasses(OpPassManager &function, const CompileOptions &options) {
  const SmallVector<std::string> &disabled = options.disabledPatterns;
  function.addPass(createFoldPaddingPass({disabled}));
  // Without constant folding, these two would rebuild the weights in each call.
  if (options.foldConstants)
    function.addPass(createFoldScalesPass({disabled}));
  function.addPass(createHoistStridesPass({disabled}));
  function.addPass(createBatchStepsPass({disabled}));
  buildCleanUpPipeline(function, options);
  if (options.foldConstants)
    function.addPass(createMergeSiblingsPass({disabled}));
  buildCleanUpPipeline(function, options);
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
  // Late, so that the patterns above see the layouts that exporters write.
  function.addPass(createSinkTransposesPass({disabled}));
  function.addPass(createSimplifyMovementPass({disabled}));
  function.addPass(createSinkReshapesPass({disabled}));
  buildCleanUpPipeline(function, options);
  addFoldingPasses(function, options);
}

void ng::buildOptimizePipeline(OpPassManager &pm, const CompileOptions &options) {
  pm.addPass(createCheckPatternNamesPass({options.disabledPatterns}));
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  OpPassManager &function = pm.nest<func::FuncOp>();
  function.addPass(createUnfusePass());
  function.addPass(createCheckSizesPass());
  buildGraphOptimizationPipeline(function, options);
  function.addPass(createFusePass());
}
