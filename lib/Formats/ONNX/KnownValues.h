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

  /// Whether a tensor could be a shape, or a list of axes or paddings.
  static bool isSmall(Value tensor);

private:
  std::optional<SymbolicShape> evaluateMovement(Operation *op, ValueRange sources);
  std::optional<SymbolicShape> evaluateElementwise(Operation *op);
  AffineExpr evaluateElement(Operation *op, ArrayRef<AffineExpr> operands);

  SizeAlgebra &algebra;
  /// Null until the value is asked for, since most constants are weights that never are.
  DenseMap<Value, ElementsAttr> constants;
  DenseMap<Value, SymbolicShape> sizeLists;
};

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_KNOWNVALUES_H
