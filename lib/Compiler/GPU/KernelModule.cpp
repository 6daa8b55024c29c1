//===- KernelModule.cpp - A gpu.module as LLVM IR -------------------------===//

#include "KernelModule.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/MC/TargetRegistry.h"

using namespace mlir;

std::unique_ptr<llvm::TargetMachine> ng::createDeviceMachine(StringRef triple, StringRef processor,
                                                             StringRef features) {
  llvm::Triple parsed(triple);
  std::string error;
  return std::unique_ptr<llvm::TargetMachine>(
      llvm::TargetRegistry::lookupTarget(parsed, error)
          ->createTargetMachine(parsed, processor, features, llvm::TargetOptions(),
                                /*RM=*/std::nullopt, /*CM=*/std::nullopt,
                                llvm::CodeGenOptLevel::Aggressive));
}

std::unique_ptr<llvm::Module> ng::translateKernels(gpu::GPUModuleOp kernels,
                                                   const llvm::TargetMachine &machine,
                                                   llvm::LLVMContext &context) {
  // Loads and stores take their alignment from the layout as they are translated.
  Builder builder(kernels);
  kernels->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                   builder.getStringAttr(machine.createDataLayout().getStringRepresentation()));
  kernels->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                   builder.getStringAttr(machine.getTargetTriple().str()));
  return translateModuleToLLVMIR(kernels, context, kernels.getName());
}
