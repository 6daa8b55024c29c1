//===- DeviceProgram.cpp - The host's side of an artifact for a device ----===//

#include "ngdialect/Compiler/DeviceProgram.h"

#include "../CPU/HostProgram.h"

#include "ngdialect/Compiler/Passes.h"
#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Conversion/ToHost.h"

using namespace mlir;
using namespace mlir::ng;

/// Whether the inputs' shapes decide all that the host program does.
static bool isReplayable(ModuleOp module) {
  return !module
              .walk([](Operation *op) {
                return isa<host::LoadOp, CallIndexOp>(op) ? WalkResult::interrupt()
                                                          : WalkResult::advance();
              })
              .wasInterrupted();
}

LogicalResult ng::compileDeviceProgram(ModuleOp module, const CompileOptions &options,
                                       Artifact &artifact) {
  artifact.metadata["device"] = llvm::json::Object{{"module", options.backend},
                                                   {"gpuArch", options.gpuArch},
                                                   {"replayable", isReplayable(module)}};
  // The host program only makes calls, so it may as well run on any processor of its kind.
  const CpuTarget *host =
      CpuTarget::find(options.cpu == "native" ? "generic" : options.cpu, module.getLoc());
  PassManager pm(module.getContext());
  addLoweringToLLVM(pm, /*onDevice=*/true);
  return !host || failed(pm.run(module)) ? failure() : emitHostProgram(module, *host, artifact);
}

LogicalResult ng::compileForLibrary(ModuleOp module, const KernelLibrary &library,
                                    const CompileOptions &options, Artifact &artifact) {
  MLIRContext *context = module.getContext();
  PassManager check(context), plan(context);
  check.addPass(createPlacePass({{options.backend}, options.gpuArch}));
  plan.addNestedPass<func::FuncOp>(createPlanMemoryPass());
  if (failed(check.run(module)))
    return failure();
  context->loadDialect<host::HostDialect, affine::AffineDialect>();
  fuseLibraryCalls(module, library);
  if (failed(convertToHostProgram(module, &library)) || failed(plan.run(module)))
    return failure();
  return compileDeviceProgram(module, options, artifact);
}
