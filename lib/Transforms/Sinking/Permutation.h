//===- Permutation.h - Ops under another order of axes --------------------===//

#ifndef NGDIALECT_LIB_TRANSFORMS_SINKING_PERMUTATION_H
#define NGDIALECT_LIB_TRANSFORMS_SINKING_PERMUTATION_H

#include "ngdialect/Dialect/GraphBuilder.h"

namespace mlir::ng {

/// The old axis at each new position, as in `ng.transpose`.
using AxisOrder = SmallVector<int64_t>;

/// The order that moves axis 1 to the end.
AxisOrder getChannelsLastOrder(int64_t rank);

/// Whether a transpose does more than reshape, which is when it swaps axes that are longer than 1.
bool movesElements(ArrayRef<int64_t> shape, ArrayRef<int64_t> order);

/// Whether a run pays for reordering `tensor`. It does not if that cancels the transpose that made
/// it, or folds into a constant or a broadcast.
bool needsTranspose(Value tensor, ArrayRef<int64_t> order);

/// Transposes `tensor`, or the input of the transpose that made it.
Value reorder(GraphBuilder &builder, Value tensor, ArrayRef<int64_t> order);

/// The ops in `root` that a plan may exist for. Applying plans erases none of them.
SmallVector<Operation *> getPermutationCandidates(Operation *root);

/// What it takes for an op to work on its first operand in another order.
struct Permutation {
  /// Fails if the op cannot work in `order`.
  static std::optional<Permutation> plan(Operation *op, ArrayRef<int64_t> order);

  /// Changes the op in place, and puts transposes around it that keep the program's meaning. They
  /// merge with those that are there, which are erased if that leaves them unused.
  void apply(RewriterBase &rewriter) const;

  Operation *op;
  /// The new orders of the leading operands. The others stay as they are.
  SmallVector<AxisOrder, 2> operandOrders;
  AxisOrder resultOrder;
  SmallVector<NamedAttribute> attributes;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_TRANSFORMS_SINKING_PERMUTATION_H
