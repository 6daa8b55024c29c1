//===- LLVMPasses.h - LLVM's optimizer and code generators ----------------===//

#ifndef NGDIALECT_LIB_COMPILER_LLVMPASSES_H
#define NGDIALECT_LIB_COMPILER_LLVMPASSES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/CodeGen.h"

#include <string>

namespace llvm {
class MachineModuleInfoWrapperPass;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::ng {

/// Runs a pipeline, written as for `opt -passes`. It neither unrolls nor vectorizes.
void runLLVMPasses(llvm::Module &module, llvm::TargetMachine &machine, llvm::StringRef pipeline);

/// Returns the bytes of an object file or of assembly text. It takes over `functions`.
std::string generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type,
                         llvm::MachineModuleInfoWrapperPass *functions = nullptr);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_LLVMPASSES_H
