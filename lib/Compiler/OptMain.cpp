//===- OptMain.cpp - The ng-opt driver ------------------------------------===//

#include "ngdialect/Compiler/CAPI.h"
#include "ngdialect/Compiler/Passes.h"
#include "ngdialect/Compiler/Pipelines.h"

#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Affine/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Pipelines/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

/// Those that take our pipelines' output further, down to the LLVM dialect.
static void registerUpstreamPasses() {
  registerTransformsPasses();
  registerLinalgPasses();
  registerSCFPasses();
  affine::registerAffinePasses();
  arith::registerArithPasses();
  bufferization::registerBufferizationPasses();
  bufferization::registerBufferizationPipelines();
  memref::registerMemRefPasses();

  registerArithToLLVMConversionPass();
  registerConvertBufferizationToMemRefPass();
  registerConvertControlFlowToLLVMPass();
  registerConvertFuncToLLVMPass();
  registerConvertMathToLibmPass();
  registerConvertMathToLLVMPass();
  registerConvertToLLVMPass();
  registerConvertVectorToLLVMPass();
  registerConvertVectorToSCF();
  registerFinalizeMemRefToLLVMConversionPass();
  registerLowerAffinePass();
  registerReconcileUnrealizedCastsPass();
  registerSCFToControlFlowPass();
  registerUBToLLVMConversionPass();
}

/// What `convert-to-llvm` needs.
static void registerLLVMConversions(DialectRegistry &registry) {
  arith::registerConvertArithToLLVMInterface(registry);
  cf::registerConvertControlFlowToLLVMInterface(registry);
  registerConvertFuncToLLVMInterface(registry);
  registerConvertMathToLLVMInterface(registry);
  registerConvertMemRefToLLVMInterface(registry);
  ub::registerConvertUBToLLVMInterface(registry);
  vector::registerConvertVectorToLLVMInterface(registry);
}

int ngOptMain(int argc, char **argv) {
  registerUpstreamPasses();
  ng::registerPassesAndPipelines();
  // These ask the back ends, which the plugin for mlir-opt leaves out.
  ng::registerNgCompilerPasses();
  DialectRegistry registry;
  ng::registerDialects(registry);
  registerLLVMConversions(registry);
  static llvm::cl::opt<bool> remarks(
      "remarks",
      llvm::cl::desc("Say what was rewritten and fused, and why a candidate was not. Short for "
                     "--remarks-filter=ng"),
      llvm::cl::callback([](const bool &) {
        llvm::cl::getRegisteredOptions()["remarks-filter"]->addOccurrence(0, "remarks-filter",
                                                                          "ng");
      }));
  return asMainReturnCode(MlirOptMain(argc, argv, "The ngdialect optimizer\n", registry));
}
