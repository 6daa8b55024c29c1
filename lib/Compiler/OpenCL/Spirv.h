//===- Spirv.h - From the LLVM dialect to SPIR-V --------------------------===//

#ifndef NGDIALECT_LIB_COMPILER_OPENCL_SPIRV_H
#define NGDIALECT_LIB_COMPILER_OPENCL_SPIRV_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::ng {

/// Returns the bytes of a SPIR-V 1.4 module, or reports an error.
FailureOr<std::string> emitSpirv(gpu::GPUModuleOp kernels);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_OPENCL_SPIRV_H
