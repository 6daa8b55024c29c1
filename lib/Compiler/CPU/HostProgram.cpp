//===- HostProgram.cpp - From a host program to native code ---------------===//

#include "HostProgram.h"

#include "NativeCode.h"

#include "ngdialect/Dialect/Host/HostDialect.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::ng;

/// Takes what `ng-host-to-llvm` left in the module's attributes.
static void takeWeightsAndSteps(ModuleOp module, Artifact &artifact) {
  auto weights = cast<ArrayAttr>(module->removeAttr(host::HostDialect::kWeightsAttr));
  for (ArrayAttr weight : weights.getAsRange<ArrayAttr>())
    artifact.weights.push_back(
        {cast<IntegerAttr>(weight[0]).getInt(), cast<ElementsAttr>(weight[1])});
  auto steps = cast<StringAttr>(module->removeAttr(host::HostDialect::kStepsAttr));
  artifact.metadata["steps"] = llvm::cantFail(llvm::json::parse(steps));
}

LogicalResult ng::emitHostProgram(ModuleOp module, const CpuTarget &target, Artifact &artifact) {
  takeWeightsAndSteps(module, artifact);

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated = translateModuleToLLVMIR(module, context);
  if (!translated)
    return failure();
  llvm::Expected<std::string> code = buildSharedLibrary(*translated, target, module.getContext());
  if (!code)
    return emitError(module.getLoc(), llvm::toString(code.takeError()));
  artifact.code = std::move(*code);
  artifact.metadata["arch"] = target.getArchitecture();
  artifact.metadata["cpuFeatures"] = llvm::json::Array(target.getFeatures());
  return success();
}
