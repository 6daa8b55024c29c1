//===- CudaLibraryPasses.h - Passes that call NVIDIA's libraries ----------===//

#ifndef NGDIALECT_CONVERSION_CUDALIBRARYPASSES_H
#define NGDIALECT_CONVERSION_CUDALIBRARYPASSES_H

#include "ngdialect/Dialect/Host/HostDialect.h"
#include "ngdialect/Dialect/NgDialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ng {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ngdialect/Conversion/CudaLibraryPasses.h.inc"

} // namespace mlir::ng

#endif // NGDIALECT_CONVERSION_CUDALIBRARYPASSES_H
