//===- GenDialect.h - What the kernel generators work on ------------------===//

#ifndef NGDIALECT_DIALECT_GEN_GENDIALECT_H
#define NGDIALECT_DIALECT_GEN_GENDIALECT_H

#include "ngdialect/Dialect/NgOps.h"

#include "mlir/Interfaces/DestinationStyleOpInterface.h"

#include "ngdialect/Dialect/Gen/GenDialect.h.inc"

#define GET_OP_CLASSES
#include "ngdialect/Dialect/Gen/GenOps.h.inc"

namespace mlir::ng::gen {

inline bool isAnchor(Operation *op) {
  return isa_and_present<AttentionOp, ContractionOp, DepthwiseOp, LstmOp, WinogradOp>(op);
}

/// How many rows a tensor has after its first `outerRank` axes, if that is static.
std::optional<int64_t> countRows(Value tensor, int64_t outerRank);

} // namespace mlir::ng::gen

#endif // NGDIALECT_DIALECT_GEN_GENDIALECT_H
