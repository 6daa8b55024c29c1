//===- LowerToLLVM.cpp - The last passes of a host program ----------------===//

#include "HostProgram.h"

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
#include "mlir/Transforms/Passes.h"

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
