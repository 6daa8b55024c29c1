//===- LoopEmitter.h - Computes a kernel's tensors element by element -----===//

#ifndef NGDIALECT_LIB_CONVERSION_GENERATOR_LOOPEMITTER_H
#define NGDIALECT_LIB_CONVERSION_GENERATOR_LOOPEMITTER_H

#include "LoopScopes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::ng {

class LoopEmitter {
public:
  /// Gives the empty block that `builder` is in the arguments of the kernel whose body is `source`,
  /// and its scalar ops.
  LoopEmitter(Block &source, GraphBuilder &builder);

  LoopScopes &getScopes() { return scopes; }
  SymbolicShape getShape(Value tensor);
  /// The shape of what the kernel writes.
  SymbolicShape getWrittenShape() { return getShape(outputs.front().getWritten()); }
  /// The buffer in which `tensor` lies densely, or null.
  Value findBuffer(Value tensor);
  Value getResultBuffer(unsigned result) { return outputs[result].buffer; }

  Value getElement(Value tensor, ArrayRef<AffineExpr> position);
  /// Makes `element` stand for the element of `tensor` that is asked for next.
  void assume(Value tensor, Value element) { values.map(tensor, element); }
  /// The elements of all results at a position of the written shape. They are computed before any
  /// is stored, since a result may share its buffer with an argument.
  SmallVector<Value> computeResults(ArrayRef<AffineExpr> position);
  void storeResults(ArrayRef<AffineExpr> position, ValueRange elements);
  void storeResults(ArrayRef<AffineExpr> position) {
    storeResults(position, computeResults(position));
  }
  /// The same in a loop nest over all positions.
  void storeAllResults() { storeFrom({}); }

  /// Reports the first failure.
  void fail(const Twine &message);
  bool hasFailed() const { return isFailed; }

private:
  struct Output {
    Value tensor, buffer;
    /// If there is one, only its window is written.
    tensor::InsertSliceOp insert;

    Value getWritten() { return insert ? insert.getSource() : tensor; }
  };

  SymbolicShape getExprs(ArrayRef<OpFoldResult> indices);
  Position getSlicedPosition(OffsetSizeAndStrideOpInterface slice, ArrayRef<AffineExpr> position);

  Value computeElement(Value tensor, ArrayRef<AffineExpr> position);
  Value computeReshaped(Value tensor, ArrayRef<AffineExpr> position);
  Value computeGeneric(linalg::GenericOp op, unsigned result, ArrayRef<AffineExpr> position);
  SmallVector<Value> emitReductionLoops(linalg::GenericOp op, Position &loops, ValueRange carried);

  /// Copies the scalar ops of `block`, and returns what it yields.
  SmallVector<Value> emitScalars(Block &block, IRMapping &mapping, ArrayRef<AffineExpr> loops);
  void storeFrom(Position outer);

  GraphBuilder &b;
  LoopScopes scopes;
  /// The buffers of the arguments, the scalars outside all linalg ops, and what is assumed.
  IRMapping values;
  DenseMap<Value, SymbolicShape> argumentShapes;
  SmallVector<Output> outputs;
  bool isFailed = false;
};

/// Replaces the body of a kernel on tensors by what `emit` builds over buffers. It is given the
/// last op in the kernel that `isAnchor`, or null.
LogicalResult emitKernelBody(func::FuncOp kernel, function_ref<bool(Operation *)> isAnchor,
                             function_ref<void(GraphBuilder &, LoopEmitter &, Operation *)> emit);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_GENERATOR_LOOPEMITTER_H
