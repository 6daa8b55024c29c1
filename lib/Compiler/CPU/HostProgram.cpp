//===- HostProgram.cpp - From a host program to native code ---------------===//

#include "HostProgram.h"

#include "NativeCode.h"

#include "ngdialect/Conversion/Passes.h"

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
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::ng;

static void addControlFlowLowering(OpPassManager &function) {
  function.addPass(createLowerAffinePass());
  function.addPass(arith::createArithExpandOpsPass({.includeBf16 = true}));
  function.addPass(createCSEPass());
  function.addPass(createSCFToControlFlowPass());
}

void ng::addLoweringToLLVM(OpPassManager &pm, bool onDevice) {
  addControlFlowLowering(pm.nest<ModuleOp>().nest<func::FuncOp>());
  addControlFlowLowering(pm.nest<func::FuncOp>());
  pm.addPass(createHostToLLVMPass({onDevice}));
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
