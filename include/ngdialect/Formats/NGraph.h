//===- NGraph.h - nGraph's JSON and cpio formats --------------------------===//

#ifndef NGDIALECT_FORMATS_NGRAPH_H
#define NGDIALECT_FORMATS_NGRAPH_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::ng {

/// Whether `contents` start like a cpio archive, in either byte order.
bool isCpio(StringRef contents);

/// Reads JSON or cpio as a module with one function, `@main`, that does not refer to `buffer`.
/// Otherwise reports one error and returns null.
OwningOpRef<ModuleOp> readNGraph(llvm::MemoryBufferRef buffer, MLIRContext *context);

enum class NGraphContainer { JSON, Cpio };

/// The contents of a file that holds the module's entry function. Reports an error if that has an
/// op that nGraph cannot express.
FailureOr<std::string> writeNGraph(ModuleOp module, NGraphContainer container);

} // namespace mlir::ng

#endif // NGDIALECT_FORMATS_NGRAPH_H
