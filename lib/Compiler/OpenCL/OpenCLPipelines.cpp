//===- OpenCLPipelines.cpp - The passes of the opencl back end ------------===//

#include "ngdialect/Compiler/DevicePipelines.h"
#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Conversion/GpuTarget.h"
#include "ngdialect/Conversion/OpenCLPasses.h"

#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"

using namespace mlir;
using namespace mlir::ng;

static LogicalResult buildOpenCLPipeline(OpPassManager &pm, const CompileOptions &options,
                                         Location loc) {
  if (options.gpuKernels == "libraries")
    return emitError(loc, "the opencl back end has no libraries, and generates all its kernels");
  CompileOptions portable = options;
  portable.gpuArch += ",portable=1";
  std::optional<GpuTarget> target = GpuTarget::parse(portable.gpuArch, loc);
  if (!target)
    return failure();
  buildGpuPipeline(pm, portable, *target);
  return success();
}

static void buildOpenCLKernelPipeline(OpPassManager &pm, const CompileOptions &options) {
  pm.addPass(createEmulateF16Pass({options.gpuArch}));
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createGpuToOpenCLPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
}

const DevicePipelines ng::kOpenCLPipelines = {"opencl", buildOpenCLPipeline,
                                              buildOpenCLKernelPipeline};
