//===- CpuPipeline.cpp - The passes of the cpu back end -------------------===//

#include "HostProgram.h"

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::ng;

/// Leaves every computation in a fusion.
static void addGraphPasses(OpPassManager &function, const CompileOptions &options) {
  buildGraphOptimizationPipeline(function, options);
  bool generates = options.cpuKernels != "onednn", isFast = options.math == "fast";
  if (generates)
    function.addPass(createSelectAttentionPass());
  buildPrimitivesPipeline(function, options);
  function.addPass(createPrepareContractionsPass());
  if (generates)
    function.addPass(createCpuSplitTapsPass({.cpu = options.cpu, .fastMath = isFast}));
  function.addPass(createCanonicalizerPass());
  function.addPass(createSimplifyPass({options.disabledPatterns}));
  function.addPass(createSimplifyMovementPass({options.disabledPatterns}));
  buildCleanUpPipeline(function, options);
  if (generates) {
    function.addPass(createCpuSelectKernelsPass(
        {.cpu = options.cpu, .takesAll = options.cpuKernels == "generated", .fastMath = isFast}));
    function.addPass(createSimplifyMovementPass({options.disabledPatterns}));
    buildCleanUpPipeline(function, options);
    if (isFast)
      function.addPass(createCpuFastAlgorithmsPass({options.cpu}));
    function.addPass(createFuseAnchorsPass());
  }
  function.addPass(
      createCpuFuseLibraryCallsPass({.usesOneDnn = options.cpuKernels != "generated"}));
  function.addPass(createFusePass());
}

static void addKernelPasses(OpPassManager &kernel, const CompileOptions &options) {
  kernel.addPass(createDecomposePass());
  kernel.addPass(createConvertToLinalgPass());
  kernel.addPass(createCpuEmitLoopsPass({options.cpu}));
  kernel.addPass(createCSEPass());
  kernel.addPass(createCoalesceLoopsPass());
  kernel.addPass(createCpuTilePass({options.cpu}));
  kernel.addPass(createCpuVectorizePass({options.cpu}));
  kernel.addPass(createBlockSumsPass());
  kernel.addPass(createExpandMathPass());
  kernel.addPass(arith::createArithExpandOpsPass({.includeBf16 = true}));
  kernel.addPass(createBf16AsBitsPass());
  kernel.addPass(createCpuKernelAbiPass());
}

void ng::buildCpuPipeline(OpPassManager &pm, const CompileOptions &options) {
  addGraphPasses(pm.nest<func::FuncOp>(), options);
  pm.addPass(createCpuToHostPass());
  pm.addNestedPass<func::FuncOp>(createCSEPass());
  pm.addNestedPass<func::FuncOp>(createPlanMemoryPass());
  addKernelPasses(pm.nest<ModuleOp>().nest<func::FuncOp>(), options);
  addLoweringToLLVM(pm, /*onDevice=*/false);
}
