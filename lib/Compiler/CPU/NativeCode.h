//===- NativeCode.h - From LLVM IR to a shared library --------------------===//

#ifndef NGDIALECT_LIB_COMPILER_CPU_NATIVECODE_H
#define NGDIALECT_LIB_COMPILER_CPU_NATIVECODE_H

#include "ngdialect/Conversion/CpuTarget.h"

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::ng {

/// Optimizes and links `module`, and returns the bytes of a shared library that exports only the
/// host program. Its references to the C library are resolved by the process that loads it.
/// It compiles on the threads of `context`.
llvm::Expected<std::string> buildSharedLibrary(llvm::Module &module, const CpuTarget &target,
                                               MLIRContext *context);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_CPU_NATIVECODE_H
