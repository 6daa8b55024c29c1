//===- ONNX.h - Reading ONNX models ---------------------------------------===//

#ifndef NGDIALECT_FORMATS_ONNX_H
#define NGDIALECT_FORMATS_ONNX_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::ng {

/// Reads an ONNX model into a module with one function, `@main`, or reports one error and returns
/// null. The buffer's identifier is the model's path, beside which any external data lies. The
/// module does not refer to the buffer.
OwningOpRef<ModuleOp> readONNX(llvm::MemoryBufferRef buffer, MLIRContext *context);

} // namespace mlir::ng

#endif // NGDIALECT_FORMATS_ONNX_H
