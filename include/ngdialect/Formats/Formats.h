//===- Formats.h - Reading and writing models in any format ---------------===//

#ifndef NGDIALECT_FORMATS_FORMATS_H
#define NGDIALECT_FORMATS_FORMATS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::ng {

/// Reads and verifies a model, or reports an error and returns null. A signature at the start of
/// the buffer decides the format, then the extension of its name, then its first characters. The
/// buffer must end in a NUL, as it does by default, and lives as long as weights refer to it.
OwningOpRef<ModuleOp> readModel(std::unique_ptr<llvm::MemoryBuffer> buffer, MLIRContext *context);

/// Writes a model in the format that the extension of `path` names: `.mlir`, `.mlirbc`, `.json` or
/// `.cpio`. On failure, reports an error and leaves the file as it was.
LogicalResult writeModel(ModuleOp module, StringRef path);

/// Prints a model as MLIR text, with the names of its nodes as locations.
void printModel(ModuleOp module, raw_ostream &stream);

} // namespace mlir::ng

#endif // NGDIALECT_FORMATS_FORMATS_H
