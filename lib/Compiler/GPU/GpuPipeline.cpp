//===- GpuPipeline.cpp - The passes that the back ends for GPUs share -----===//

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Conversion/GpuPasses.h"
#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::ng;

/// Leaves every computation in a fusion.
static void addGpuGraphPasses(OpPassManager &function, const CompileOptions &options,
                              const GpuTarget &target, const GpuLibraryPasses &libraries) {
  buildGraphOptimizationPipeline(function, options);
  if (libraries.fuseComposites)
    libraries.fuseComposites(function);
  // The smallest tiles of queries, keys and values then fit in shared memory.
  function.addPass(createSelectAttentionPass(
      {std::min<int64_t>(llvm::alignDown(target.maxSharedBytes / 128, 256), 1024)}));
  function.addPass(createGpuSelectLstmPass({options.gpuArch}));
  buildPrimitivesPipeline(function, options);
  auto simplify = [&] {
    function.addPass(createCanonicalizerPass());
    function.addPass(createSimplifyPass({options.disabledPatterns}));
    function.addPass(createSimplifyMovementPass({options.disabledPatterns}));
    buildCleanUpPipeline(function, options);
  };
  if (libraries.fuseContractions) {
    simplify();
    libraries.fuseContractions(function);
  }
  function.addPass(createPrepareContractionsPass());
  simplify();
  function.addPass(createGpuSelectKernelsPass());
  function.addPass(createSimplifyMovementPass({options.disabledPatterns}));
  buildCleanUpPipeline(function, options);
  if (target.isCuda() && options.math == "fast")
    function.addPass(createGpuSplitProductsPass());
  function.addPass(createGpuSplitReductionsPass());
  function.addPass(createFuseAnchorsPass());
  function.addPass(createFusePass());
}

/// Never converts an integer straight to a narrow float, which may be no more than bits.
static std::unique_ptr<Pass> createKernelCanonicalizer() {
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal().setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal);
  return createCanonicalizerPass(config, {"(anonymous namespace)::TruncFSIToFPToSIToFP",
                                          "(anonymous namespace)::TruncFUIToFPToUIToFP"});
}

static void addGpuKernelPasses(OpPassManager &kernel, const CompileOptions &options) {
  kernel.addPass(createGpuEmitAccumulationsPass({options.gpuArch}));
  kernel.addPass(createDecomposePass());
  kernel.addPass(createConvertToLinalgPass());
  kernel.addPass(createGpuEmitLoopsPass({.arch = options.gpuArch,
                                         .fastMath = options.math == "fast",
                                         .allowsTf32 = options.precision == "tf32"}));
  kernel.addPass(createCSEPass());
  kernel.addPass(createCoalesceLoopsPass());
  kernel.addPass(createGpuDistributePass({options.gpuArch}));
  kernel.addPass(createBlockSumsPass());
  kernel.addPass(createCSEPass());
  kernel.addPass(createGpuWidenAccessesPass());
  kernel.addPass(createExpandMathPass());
  kernel.addPass(createLowerAffinePass());
  kernel.addPass(createKernelCanonicalizer());
  kernel.addPass(arith::createArithExpandOpsPass({.includeBf16 = true}));
  kernel.addPass(createBf16AsBitsPass());
  kernel.addPass(createCSEPass());
}

void ng::buildGpuPipeline(OpPassManager &pm, const CompileOptions &options, const GpuTarget &target,
                          const GpuLibraryPasses &libraries) {
  addGpuGraphPasses(pm.nest<func::FuncOp>(), options, target, libraries);
  libraries.convertToHost ? libraries.convertToHost(pm) : pm.addPass(createGpuToHostPass());
  pm.addNestedPass<func::FuncOp>(createCSEPass());
  pm.addNestedPass<func::FuncOp>(createPlanMemoryPass());
  pm.addPass(createGpuDescribeArgumentsPass());
  addGpuKernelPasses(pm.nest<ModuleOp>().nest<func::FuncOp>(), options);
  pm.addPass(createGpuOutlinePass({options.gpuArch}));
}
