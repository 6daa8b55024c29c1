//===- SizeAlgebra.h - Arithmetic on sizes that may be dynamic ------------===//
//
// A size is an expression of SymbolicShapes. Operations that affine expressions lack come down to
// `min` and `max`. Those are decided from the operands' ranges where possible, and otherwise become
// an `arith` op, built once, that is a new symbol. A truth value is a size of 0 or 1.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_SIZEALGEBRA_H
#define NGDIALECT_LIB_FORMATS_ONNX_SIZEALGEBRA_H

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/SymbolicShapes.h"

namespace mlir::ng::onnx_import {

class SizeAlgebra {
public:
  /// `builder` only ever appends to one block, so that what is built once can be used from then on.
  explicit SizeAlgebra(GraphBuilder &builder) : builder(builder) {}

  SymbolicShape getShape(Value tensor);
  AffineExpr getSize(int64_t constant) { return builder.getAffineConstantExpr(constant); }

  AffineExpr min(AffineExpr a, AffineExpr b) { return getExtreme(a, b, /*isMax=*/false); }
  AffineExpr max(AffineExpr a, AffineExpr b) { return getExtreme(a, b, /*isMax=*/true); }
  AffineExpr isLess(AffineExpr a, AffineExpr b);
  AffineExpr isEqual(AffineExpr a, AffineExpr b);
  /// Divides by a size that is not negative, and rounds down.
  AffineExpr floorDivide(AffineExpr a, AffineExpr b);

  /// Whether `a <= b` for all inputs.
  bool isProvenAtMost(AffineExpr a, AffineExpr b);
  /// Whether the caller chooses `size` directly: it is a dimension of an input, or the greatest of
  /// several.
  bool isInputDimension(AffineExpr size);

  OpFoldResult materialize(AffineExpr size);
  Sizes materialize(ArrayRef<AffineExpr> sizes);
  /// A list as ops take it: constants, and the values that fill their gaps.
  std::pair<SmallVector<int64_t>, SmallVector<Value>> getMixedSizes(ArrayRef<AffineExpr> sizes);
  /// Requires two sizes to be equal, at run time if need be. The message has a `{}` for each.
  void checkEqual(AffineExpr a, AffineExpr b, StringRef message);
  /// Requires `a <= b` at run time, which later proofs then rely on.
  void checkAtMost(AffineExpr a, AffineExpr b, StringRef message);

private:
  /// Both ends are included.
  struct Range {
    double low, high;
  };
  struct Extreme {
    std::array<AffineExpr, 2> operands;
    bool isMax;
    Range range;
  };

  AffineExpr getExtreme(AffineExpr a, AffineExpr b, bool isMax);
  Range getRange(AffineExpr size);
  Range deriveRange(AffineExpr size);
  void noteNotNegative(AffineExpr size);

  GraphBuilder &builder;
  SymbolicShapes shapes;
  /// The symbols that stand for a `min` or a `max`, and the reverse.
  DenseMap<AffineExpr, Extreme> extremes;
  DenseMap<std::tuple<AffineExpr, AffineExpr, char>, AffineExpr> extremeSymbols;
  DenseMap<AffineExpr, int64_t> lowerBounds;
  DenseMap<AffineExpr, OpFoldResult> materialized;
  DenseSet<std::pair<AffineExpr, AffineExpr>> checked;
};

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_SIZEALGEBRA_H
