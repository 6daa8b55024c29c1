//===- CudaPipelines.cpp - The passes of the cuda back end ----------------===//

#include "ngdialect/Compiler/DevicePipelines.h"
#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Conversion/CudaLibraryPasses.h"
#include "ngdialect/Conversion/GpuPasses.h"

using namespace mlir;
using namespace mlir::ng;

static GpuLibraryPasses getLibraryPasses(const CompileOptions &options) {
  if (options.gpuKernels == "generated")
    return {};
  bool takesAll = options.gpuKernels == "libraries", allowsTf32 = options.precision == "tf32";
  return {
      .fuseComposites =
          [=](OpPassManager &pm) { pm.addPass(createCudaFuseLayersPass({takesAll, allowsTf32})); },
      .fuseContractions =
          [=](OpPassManager &pm) {
            pm.addPass(createCudaFuseProductsPass({takesAll, allowsTf32}));
          },
      .convertToHost = [=](OpPassManager &pm) { pm.addPass(createCudaToHostPass({allowsTf32})); }};
}

static LogicalResult buildCudaPipeline(OpPassManager &pm, const CompileOptions &options,
                                       Location loc) {
  std::optional<GpuTarget> target = GpuTarget::parse(options.gpuArch, loc);
  if (!target)
    return failure();
  if (target->capability == 0)
    return emitError(loc) << "the cuda back end compiles for sm_80 or later, not '" << target->name
                          << "'";
  buildGpuPipeline(pm, options, *target, getLibraryPasses(options));
  return success();
}

static void buildCudaKernelPipeline(OpPassManager &pm, const CompileOptions &options) {
  pm.addPass(createGpuToNVVMPass());
}

const DevicePipelines ng::kCudaPipelines = {"sm_80", buildCudaPipeline, buildCudaKernelPipeline};
