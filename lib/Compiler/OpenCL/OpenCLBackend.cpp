//===- OpenCLBackend.cpp - Kernels as SPIR-V ------------------------------===//

#include "../Backends.h"
#include "Spirv.h"

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Conversion/GpuTarget.h"
#include "ngdialect/Conversion/OpenCLPasses.h"

#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"

using namespace mlir;
using namespace mlir::ng;

namespace {
struct OpenCLBackend final : DeviceBackend {
  StringRef getBaselineArch() const override { return "opencl"; }

  LogicalResult buildPipeline(OpPassManager &pm, const CompileOptions &options,
                              Location loc) const override {
    if (options.gpuKernels == "libraries")
      return emitError(loc, "the opencl back end has no libraries, and generates all its kernels");
    CompileOptions portable = options;
    portable.gpuArch += ",portable=1";
    std::optional<GpuTarget> target = GpuTarget::parse(portable.gpuArch, loc);
    if (!target)
      return failure();
    buildGpuPipeline(pm, portable, *target, {});
    return success();
  }

  void buildKernelPipeline(OpPassManager &pm, const CompileOptions &options) const override {
    pm.addPass(createEmulateF16Pass({options.gpuArch}));
    pm.addPass(createSCFToControlFlowPass());
    pm.addPass(createGpuToOpenCLPass());
    pm.addPass(createReconcileUnrealizedCastsPass());
  }

  FailureOr<std::vector<DeviceCodePart::Image>>
  emitImages(gpu::GPUModuleOp kernels, const CompileOptions &options) const override {
    FailureOr<std::string> spirv = emitSpirv(kernels);
    if (failed(spirv))
      return failure();
    return std::vector<DeviceCodePart::Image>{{"spirv", std::move(*spirv)}};
  }
};
} // namespace

std::unique_ptr<DeviceBackend> ng::createOpenCLBackend() {
  return std::make_unique<OpenCLBackend>();
}
