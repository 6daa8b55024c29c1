//===- Jam.h - Runs several iterations of a loop in step ------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_JAM_H
#define NGDIALECT_LIB_CONVERSION_GPU_JAM_H

#include "mlir/IR/Builders.h"

namespace mlir::ng::simt {

/// Copies `ops` for each of `count` values of `variable`: `first`, and on in steps of `step`. The
/// copies of an op stand together and share control flow where they can, so their accesses can be
/// merged. Returns the copies of `result`, which may be null.
SmallVector<Value> jam(OpBuilder &builder, ArrayRef<Operation *> ops, Value variable, Value first,
                       int64_t step, int64_t count, Value result = nullptr);

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_JAM_H
