//===- HostProgram.h - From a host program to native code -----------------===//

#ifndef NGDIALECT_LIB_COMPILER_CPU_HOSTPROGRAM_H
#define NGDIALECT_LIB_COMPILER_CPU_HOSTPROGRAM_H

#include "ngdialect/Compiler/Backend.h"
#include "ngdialect/Conversion/CpuTarget.h"

namespace mlir::ng {

/// Lowers a host program with planned memory, and any kernels for the CPU, to the LLVM dialect.
void addLoweringToLLVM(OpPassManager &pm, bool onDevice);

/// Compiles the result of those passes to the artifact's code, weights and steps.
LogicalResult emitHostProgram(ModuleOp module, const CpuTarget &target, Artifact &artifact);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_CPU_HOSTPROGRAM_H
