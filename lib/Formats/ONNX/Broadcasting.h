//===- Broadcasting.h - NumPy's broadcasting, made explicit ---------------===//
//
// A size of 1 is stretched. So is one that the caller chooses and that turns out to be 1, unless it
// meets a computed size. Any other two sizes that are not proven equal are compared at run time.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_BROADCASTING_H
#define NGDIALECT_LIB_FORMATS_ONNX_BROADCASTING_H

#include "OpEmitter.h"

namespace mlir::ng::onnx_import {

/// The shape that two shapes broadcast to.
SymbolicShape broadcastShapes(OpEmitter &b, ArrayRef<AffineExpr> lhs, ArrayRef<AffineExpr> rhs);

/// Broadcasts in one direction, with the last axes lined up.
Value broadcastTo(OpEmitter &b, Value tensor, ArrayRef<AffineExpr> shape);

/// Broadcasts all of `tensors` to one shape.
SmallVector<Value> broadcastTogether(OpEmitter &b, ArrayRef<Value> tensors);

/// Creates an elementwise op from operands that broadcast. A number stands for a scalar with the
/// element type of the tensor before it.
template <typename Op, typename... Operands>
Value apply(OpEmitter &b, Value first, Operands... others) {
  Type type = getElementType(first);
  [[maybe_unused]] auto toTensor = [&]<typename Operand>(Operand operand) -> Value {
    if constexpr (std::is_arithmetic_v<Operand>) {
      return b.splat({}, type, operand);
    } else {
      type = getElementType(operand);
      return operand;
    }
  };
  SmallVector<Value> operands = broadcastTogether(b, {first, toTensor(others)...});
  return b.make<Op>(ValueRange(operands), ArrayRef<NamedAttribute>());
}

/// The same with a number first, which has the element type of the tensor after it.
template <typename Op>
Value apply(OpEmitter &b, double number, Value tensor) {
  return apply<Op>(b, b.splat({}, getElementType(tensor), number), tensor);
}

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_BROADCASTING_H
