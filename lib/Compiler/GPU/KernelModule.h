//===- KernelModule.h - A gpu.module as LLVM IR ---------------------------===//

#ifndef NGDIALECT_LIB_COMPILER_GPU_KERNELMODULE_H
#define NGDIALECT_LIB_COMPILER_GPU_KERNELMODULE_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::ng {

/// The target of `triple` must have been initialized.
std::unique_ptr<llvm::TargetMachine> createDeviceMachine(StringRef triple, StringRef processor = "",
                                                         StringRef features = "");

/// Translates kernels that are in the LLVM dialect, or returns null after reporting why not.
std::unique_ptr<llvm::Module> translateKernels(gpu::GPUModuleOp kernels,
                                               const llvm::TargetMachine &machine,
                                               llvm::LLVMContext &context);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_GPU_KERNELMODULE_H
