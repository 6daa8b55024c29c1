//===- Pipelines.cpp - Pipelines that no back end owns --------------------===//

#include "ngdialect/Compiler/Pipelines.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Dialect/Bufferization/Pipelines/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::ng;

void ng::buildPreparationPipeline(OpPassManager &pm, const CompileOptions &options) {
  pm.addPass(createCheckPatternNamesPass({options.disabledPatterns}));
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addNestedPass<func::FuncOp>(createUnfusePass());
  pm.addPass(createRefineShapesPass({options.inputShapes}));
  pm.addPass(createCanonicalizerPass());
  // Canonicalization moves static shapes through loops, which ops after them can use in turn.
  pm.addPass(createRefineShapesPass());
  pm.addPass(createVerifyRunnablePass());
  if (options.exposeNodes)
    pm.addPass(createExposeNodesPass());
  pm.addNestedPass<func::FuncOp>(createCheckSizesPass());
}

void ng::buildPrimitivesPipeline(OpPassManager &function, const CompileOptions &options) {
  function.addPass(createDecomposePass(
      {{ClampOp::getOperationName().str(), GeluOp::getOperationName().str(),
        HardSwishOp::getOperationName().str(), LeakyReluOp::getOperationName().str(),
        SiluOp::getOperationName().str()}}));
  buildCleanUpPipeline(function, options);
  function.addPass(createChannelsLastPass());
}

void ng::buildLowerToLinalgPipeline(OpPassManager &pm) {
  pm.addNestedPass<func::FuncOp>(createUnfusePass());
  pm.addNestedPass<func::FuncOp>(createCheckSizesPass());
  pm.addNestedPass<func::FuncOp>(createDecomposePass());
  pm.addNestedPass<func::FuncOp>(createResolveSizesPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createConvertToLinalgPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

void ng::buildLowerToAffinePipeline(OpPassManager &pm) {
  buildLowerToLinalgPipeline(pm);
  pm.addPass(createLinalgElementwiseOpFusionPass());
  bufferization::OneShotBufferizePassOptions options;
  options.allowReturnAllocsFromLoops = true;
  options.bufferizeFunctionBoundaries = true;
  options.functionBoundaryTypeConversion = bufferization::LayoutMapOption::IdentityLayoutMap;
  pm.addPass(bufferization::createOneShotBufferizePass(options));
  bufferization::buildBufferDeallocationPipeline(pm, {});
  pm.addPass(createConvertBufferizationToMemRefPass());
  pm.addPass(createLinalgToAffinePass());
  pm.addPass(createCanonicalizerPass());
}
