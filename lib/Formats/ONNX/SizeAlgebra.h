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
  /// `builder` only ever appends to a block, so that what is built once can be used from then on.
  explicit SizeAlgebra(GraphBuilder &builder) : builder(builder) {}

  SymbolicShape getShape(Value tensor);
  AffineExpr getSize(int64_t constant) { return builder.getAffineConstantExpr(constant); }
  AffineExpr getSize(Value index) { return shapes.getSize(index); }
  /// The element at a row-major position of a static tensor of booleans or signless integers, read
  /// when the model runs. It is clamped to twice the greatest size, so that sums cannot overflow.
  AffineExpr readElement(Value tensor, int64_t position);
  /// The only element of a tensor that is known to hold a valid size.
  AffineExpr readCount(Value tensor);

  /// Appends to a block that is nested in the current one, and then forgets what holds only there.
  void buildInside(Block *block, function_ref<void()> build);

  AffineExpr min(AffineExpr a, AffineExpr b) { return getExtreme(a, b, /*isMax=*/false); }
  AffineExpr max(AffineExpr a, AffineExpr b) { return getExtreme(a, b, /*isMax=*/true); }
  AffineExpr isLess(AffineExpr a, AffineExpr b);
  AffineExpr isEqual(AffineExpr a, AffineExpr b);
  /// One size if `condition` is not 0, and else the other.
  AffineExpr select(AffineExpr condition, AffineExpr onTrue, AffineExpr onFalse);
  /// The size that two broadcast to, if the caller chooses both.
  AffineExpr broadcastChosen(AffineExpr a, AffineExpr b);
  /// Divides by a size that is not negative, and rounds down.
  AffineExpr floorDivide(AffineExpr a, AffineExpr b);

  /// Whether `a <= b` for all inputs.
  bool isProvenAtMost(AffineExpr a, AffineExpr b);
  /// The greatest value that `size` can have, if that is a possible size.
  std::optional<int64_t> getUpperBound(AffineExpr size);
  /// Whether the caller chooses `size` directly: it is a dimension of an input, an element that
  /// was read, or what several of those broadcast to.
  bool isChosen(AffineExpr size);
  /// Whether `size` follows from the inputs' shapes, as far as can be seen.
  bool followsFromShapes(AffineExpr size);
  /// Whether `size` is computed from a value of `block`.
  bool isDefinedIn(AffineExpr size, Block *block);
  /// Lets later proofs rely on `size >= 0`.
  void noteNotNegative(AffineExpr size);

  OpFoldResult materialize(AffineExpr size);
  Sizes materialize(ArrayRef<AffineExpr> sizes);
  /// The `i1` that says whether `size` is not 0.
  Value buildCondition(AffineExpr size);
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
    bool followsFromShapes;
  };

  AffineExpr getExtreme(AffineExpr a, AffineExpr b, bool isMax);
  Range getRange(AffineExpr size);
  Range deriveRange(AffineExpr size);
  AffineExpr extract(Value tensor, int64_t position);

  GraphBuilder &builder;
  SymbolicShapes shapes;
  /// The symbols that stand for a `min` or a `max`.
  DenseMap<AffineExpr, Extreme> extremes;
  DenseSet<AffineExpr> chosenSymbols;
  /// What has been built or checked on the way to the insertion point.
  struct Scope {
    DenseMap<std::tuple<AffineExpr, AffineExpr, char>, AffineExpr> extremeSymbols;
    DenseMap<std::tuple<AffineExpr, AffineExpr, AffineExpr>, AffineExpr> selections;
    DenseMap<std::pair<Value, int64_t>, AffineExpr> elements;
    DenseMap<AffineExpr, int64_t> lowerBounds;
    DenseMap<AffineExpr, OpFoldResult> materialized;
    DenseSet<std::pair<AffineExpr, AffineExpr>> checked;
  } scope;
};

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_SIZEALGEBRA_H
