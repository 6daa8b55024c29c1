//===- CpuDialect.h - Kernels that the CPU's generator builds -------------===//

#ifndef NGDIALECT_DIALECT_CPU_CPUDIALECT_H
#define NGDIALECT_DIALECT_CPU_CPUDIALECT_H

#include "ngdialect/Dialect/NgOps.h"

#include "mlir/Interfaces/DestinationStyleOpInterface.h"

#include "ngdialect/Dialect/CPU/CpuDialect.h.inc"

#define GET_OP_CLASSES
#include "ngdialect/Dialect/CPU/CpuOps.h.inc"

namespace mlir::ng::cpu {

inline bool isAnchor(Operation *op) {
  return isa_and_present<AttentionOp, ContractionOp, DepthwiseOp, WinogradOp>(op);
}

/// How many rows a tensor has after its first `outerRank` axes, if that is static.
std::optional<int64_t> countRows(Value tensor, int64_t outerRank);

} // namespace mlir::ng::cpu

#endif // NGDIALECT_DIALECT_CPU_CPUDIALECT_H
