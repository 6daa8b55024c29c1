//===- Signature.h - A model's inputs and outputs -------------------------===//

#ifndef NGDIALECT_LIB_COMPILER_SIGNATURE_H
#define NGDIALECT_LIB_COMPILER_SIGNATURE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::ng {

/// Adds the `inputs` and `outputs` of an artifact's metadata.
void describeSignature(func::FuncOp function, llvm::json::Object &metadata);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_SIGNATURE_H
