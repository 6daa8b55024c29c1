//===- CpuPipeline.cpp - The passes of the cpu back end -------------------===//

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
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

static void addControlFlowLowering(OpPassManager &function) {
  function.addPass(createLowerAffinePass());
  function.addPass(arith::createArithExpandOpsPass({.includeBf16 = true}));
  function.addPass(createCSEPass());
  function.addPass(createSCFToControlFlowPass());
}

static void addLoweringToLLVM(OpPassManager &pm) {
  addControlFlowLowering(pm.nest<ModuleOp>().nest<func::FuncOp>());
  addControlFlowLowering(pm.nest<func::FuncOp>());
  pm.addPass(createHostToLLVMPass());
  // What LLVM has no intrinsic for becomes calls, which are made lane by lane.
  pm.addNestedPass<func::FuncOp>(createConvertMathToLLVMPass());
  pm.addPass(createConvertMathToLibmPass());
  pm.addNestedPass<func::FuncOp>(createConvertVectorToLLVMPass());
  pm.addNestedPass<func::FuncOp>(createArithToLLVMConversionPass());
  pm.addPass(createFinalizeMemRefToLLVMConversionPass());
  pm.addPass(createConvertFuncToLLVMPass());
  pm.addPass(createConvertControlFlowToLLVMPass());
  pm.addPass(createUBToLLVMConversionPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
}

void ng::buildCpuPipeline(OpPassManager &pm, const CompileOptions &options) {
  addGraphPasses(pm.nest<func::FuncOp>(), options);
  pm.addPass(createCpuToHostPass());
  pm.addNestedPass<func::FuncOp>(createCSEPass());
  pm.addNestedPass<func::FuncOp>(createPlanMemoryPass());
  addKernelPasses(pm.nest<ModuleOp>().nest<func::FuncOp>(), options);
  addLoweringToLLVM(pm);
}
