//===- Compile.h - From a module to an artifact ---------------------------===//

#ifndef NGDIALECT_COMPILER_COMPILE_H
#define NGDIALECT_COMPILER_COMPILE_H

#include "ngdialect/Compiler/Backend.h"

#include "llvm/Support/Error.h"

namespace mlir::ng {

/// Compiles the entry function of `module`, which it consumes. Reports errors as diagnostics.
FailureOr<Artifact> compile(ModuleOp module, const CompileOptions &options);

/// Replaces the file at `path` whole, or leaves it as it was.
llvm::Error writeArtifact(const Artifact &artifact, StringRef path);

} // namespace mlir::ng

#endif // NGDIALECT_COMPILER_COMPILE_H
