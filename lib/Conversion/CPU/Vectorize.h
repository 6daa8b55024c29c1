//===- Vectorize.h - Runs loop iterations in vector lanes -----------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_VECTORIZE_H
#define NGDIALECT_LIB_CONVERSION_CPU_VECTORIZE_H

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::ng {

/// Emits the first `laneCount` iterations of `loop` side by side, or those under `mask` if there is
/// one. Each starts from its lane of `carried`, and yields its lane of the results. `loop` is left
/// as it is.
SmallVector<Value> emitInLanes(GraphBuilder &b, scf::ForOp loop, int64_t laneCount, Value mask,
                               ValueRange carried);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_CPU_VECTORIZE_H
