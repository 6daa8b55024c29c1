//===- SymbolicShapes.h - Which dynamic sizes are equal -------------------===//

#ifndef NGDIALECT_DIALECT_SYMBOLICSHAPES_H
#define NGDIALECT_DIALECT_SYMBOLICSHAPES_H

#include "ngdialect/Dialect/ShapeRules.h"

namespace mlir::ng {

/// Expresses the sizes in a function as polynomials over its arguments' dimensions, and over the
/// index values that it cannot see into. Expressions are in a normal form, so two sizes are proven
/// equal when their expressions are the same object.
///
/// Sizes are worked out on demand and remembered. The analysis therefore stays valid while ops are
/// added, but not once an op that it has seen is changed or erased.
class SymbolicShapes {
public:
  /// The shape of a ranked tensor.
  SymbolicShape getShape(Value tensor);
  /// The value of an index.
  AffineExpr getSize(OpFoldResult index);
  /// A size from `rules`, in terms of this analysis.
  AffineExpr translate(AffineExpr size, const ShapeRules &rules);

  /// What the symbol at `position` stands for.
  SizeSource getSource(unsigned position) const { return sources[position]; }

  /// Builds `size` at the insertion point, from the values that its symbols stand for.
  OpFoldResult materialize(OpBuilder &builder, Location loc, AffineExpr size) const;

  /// The normal form: a sum of products, with every exact division carried out.
  static AffineExpr normalize(AffineExpr size);

private:
  void resolve(Value value);
  SymbolicShape compute(Value value);
  SymbolicShape computeTensor(Value tensor);
  AffineExpr computeIndex(Value index);
  AffineExpr getSymbol(Value value, std::optional<int64_t> axis);

  /// A tensor's shape, or an index as a list of one.
  DenseMap<Value, SymbolicShape> known;
  DenseMap<std::pair<Block *, Attribute>, AffineExpr> namedSizes;
  SmallVector<SizeSource> sources;
};

} // namespace mlir::ng

#endif // NGDIALECT_DIALECT_SYMBOLICSHAPES_H
