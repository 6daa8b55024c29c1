//===- KnownValues.h - What tensors hold before the model runs ------------===//
//
// ONNX computes shapes in tensors, where ng takes index operands. This analysis bridges the two. It
// works on the ng ops that nodes have become, so no conversion needs a second form for shapes.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_KNOWNVALUES_H
#define NGDIALECT_LIB_FORMATS_ONNX_KNOWNVALUES_H

#include "SizeAlgebra.h"

namespace mlir::ng::onnx_import {

class KnownValues {
public:
  explicit KnownValues(SizeAlgebra &algebra) : algebra(algebra) {}

  /// Learns what it can about the results of a new op, whose operands it has seen.
  void visit(Operation *op);
  /// Says that the elements of `tensor` are `sizes`.
  void setSizes(Value tensor, ArrayRef<AffineExpr> sizes) { sizeLists[tensor].assign(sizes); }

  /// Whether `tensor` is computed from constants alone.
  bool isConstant(Value tensor) const { return constants.contains(tensor); }
  /// Evaluates such a tensor.
  ElementsAttr getConstant(Value tensor);
  /// The elements of a small tensor in row-major order, if each is known as a size.
  std::optional<SymbolicShape> getSizes(Value tensor);

  /// The same for any static tensor of booleans or signless integers. The elements that are not
  /// known are read when the model runs, from the tensor in which they first appeared.
  SymbolicShape readSizes(Value tensor);

  /// Whether a tensor could be a shape, or a list of axes or paddings.
  static bool isSmall(Value tensor);

private:
  /// Like getSizes, but in a tensor of integers, a dimension stands for an element of `unknowns`.
  std::optional<SymbolicShape> getElements(Value tensor);
  AffineExpr makeUnknown(Value tensor, int64_t position);
  std::optional<SymbolicShape> evaluateMovement(Operation *op, ValueRange sources);
  std::optional<SymbolicShape> evaluateElementwise(Operation *op);
  AffineExpr evaluateElement(Operation *op, ArrayRef<AffineExpr> operands);

  SizeAlgebra &algebra;
  /// Null until the value is asked for, since most constants are weights that never are.
  DenseMap<Value, ElementsAttr> constants;
  DenseMap<Value, SymbolicShape> sizeLists;
  SmallVector<std::pair<Value, int64_t>> unknowns;
  /// Numbers the ops that give constants, which may lie in different blocks, in program order.
  DenseMap<Operation *, size_t> order;
};

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_KNOWNVALUES_H
