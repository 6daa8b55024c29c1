//===- LoopScopes.h - Builds nested loops, and hoists as it goes ----------===//

#ifndef NGDIALECT_LIB_CONVERSION_GENERATOR_LOOPSCOPES_H
#define NGDIALECT_LIB_CONVERSION_GENERATOR_LOOPSCOPES_H

#include "ngdialect/Dialect/GraphBuilder.h"

namespace mlir::ng {

/// A position in a tensor. Its dimensions and symbols are those of a LoopScopes.
using Position = SmallVector<AffineExpr>;

/// The stack of blocks that are being built, with the index arithmetic over their values. Indices
/// stay affine expressions until they are used, so that equal ones are recognized.
class LoopScopes {
public:
  using Body = function_ref<SmallVector<Value>(AffineExpr index, ValueRange carried)>;

  /// Starts with the block that `builder` is in.
  explicit LoopScopes(GraphBuilder &builder);

  AffineExpr getExpr(Value index);
  /// Builds an index at the insertion point.
  Value materialize(AffineExpr index);

  /// Builds a loop from zero to `count`, and returns what it carries at the end.
  SmallVector<Value> buildLoop(AffineExpr count, ValueRange initial, Body body);

  /// Runs `build` at the end of `block`, which runs only under a condition, so nothing leaves it.
  void buildGuarded(Block *block, function_ref<void()> build);

  /// The element of `tensor` at `position`. Unless it is already in reach, `compute` builds it in
  /// the outermost scope that the position allows.
  Value getElement(Value tensor, ArrayRef<AffineExpr> position, function_ref<Value()> compute);

private:
  struct Scope {
    explicit Scope(Block *block, bool isGuarded = false) : block(block), isGuarded(isGuarded) {}

    Block *block;
    bool isGuarded;
    /// By tensor, and by position as a map's results.
    DenseMap<std::pair<Value, AffineMap>, Value> elements;
  };

  AffineMap getMap(ArrayRef<AffineExpr> indices);
  size_t getDepth(ArrayRef<AffineExpr> indices);
  /// Runs `build` in the scope at `depth`, just before the scopes within it.
  Value buildAtDepth(size_t depth, function_ref<Value()> build);

  GraphBuilder &b;
  SmallVector<Scope, 8> scopes;
  SmallVector<Value> dimensions, symbols;
  DenseMap<Value, AffineExpr> expressions;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_GENERATOR_LOOPSCOPES_H
