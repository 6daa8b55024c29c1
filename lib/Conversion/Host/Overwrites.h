//===- Overwrites.h - Which buffers may be written again ------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_HOST_OVERWRITES_H
#define NGDIALECT_LIB_CONVERSION_HOST_OVERWRITES_H

#include "ngdialect/Dialect/NgOps.h"
#include "ngdialect/Dialect/SymbolicShapes.h"

namespace mlir::ng {

/// Tells where a tensor's buffer is read for the last time. Reshapes, slices and casts outside
/// fusions are views, so their readers count as well.
class LastReads {
public:
  /// Whether `tensor` fills a buffer of the model's own that nothing reads after `reader`, which
  /// itself takes that buffer only once. Inputs and constants never qualify.
  bool canOverwrite(Value tensor, Operation *reader);

private:
  /// By the tensor that owns the buffer. Null if the last reader takes it several times.
  DenseMap<Value, Operation *> lastReaders;
};

/// Whether `result`, which a fusion yields, can be written over its argument `input`. Each element
/// of that must be read only for the results at its own position, or for statistics of its own row,
/// which a kernel computes before it writes any of the row.
bool canComputeInPlace(Value result, BlockArgument input, SymbolicShapes &shapes);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_HOST_OVERWRITES_H
