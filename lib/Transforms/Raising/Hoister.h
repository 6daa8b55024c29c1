//===- Hoister.h - Makes values available earlier -------------------------===//

#ifndef NGDIALECT_LIB_TRANSFORMS_RAISING_HOISTER_H
#define NGDIALECT_LIB_TRANSFORMS_RAISING_HOISTER_H

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::ng::raising {

/// A composite with several results has to stand before the first user of any, where not all of its
/// operands may be defined yet. This moves their definitions there.
class Hoister {
public:
  explicit Hoister(Operation *point) : point(point) {}

  /// Whether `op` is free to move up. One on dynamic sizes must stay behind the checks that guard
  /// it.
  static bool canMove(Operation *op);

  /// Plans to have `values` defined before the point. Fails, and plans nothing more, if one depends
  /// on the point or on an op that has to stay in its place.
  LogicalResult require(ValueRange values);

  /// Whether the plan moves the definition of `value`.
  bool moves(Value value) const { return planned.contains(value.getDefiningOp()); }

  /// Carries out the plan.
  void hoist(RewriterBase &rewriter);

private:
  Operation *point;
  SetVector<Operation *> planned;
};

} // namespace mlir::ng::raising

#endif // NGDIALECT_LIB_TRANSFORMS_RAISING_HOISTER_H
