//===- Matchers.h - What the raising patterns look through ----------------===//
//
// Exporters write one formula in many ways. These matchers undo the differences: the order and
// grouping of factors, the reshapes around a reduction, and the slicing of a tensor into pieces.
// Each looks at a bounded number of ops for each value that it is given.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_TRANSFORMS_RAISING_MATCHERS_H
#define NGDIALECT_LIB_TRANSFORMS_RAISING_MATCHERS_H

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"

namespace mlir::ng::raising {

/// Whether `dot`, which may be null, multiplies two matrices or two batches of them.
bool isMatrixProduct(DotOp dot);

/// Whether the elements of `tensor` are read more than once. Asking for a size reads none.
bool isShared(Value tensor);

/// Whether an op between `inputs` and `outputs` has a user elsewhere, so that its work would be
/// done again beside a composite. Splats and rearranged inputs are no work.
bool hasSharedIntermediate(ArrayRef<Value> outputs, ArrayRef<Value> inputs);

/// Replaces `op` by what `build` makes of `inputs`, unless an intermediate is shared.
LogicalResult replaceFormula(PatternRewriter &rewriter, Operation *op, ArrayRef<Value> inputs,
                             function_ref<Value(GraphBuilder &)> build);

/// Calls `match` with the operands of the `Op` that defines `value`, in both orders, and returns
/// the first result that converts to true.
template <typename Op, typename Match>
std::invoke_result_t<Match, Value, Value> matchEitherOrder(Value value, Match match) {
  auto op = value.getDefiningOp<Op>();
  if (!op)
    return {};
  auto found = match(op.getLhs(), op.getRhs());
  return found ? found : match(op.getRhs(), op.getLhs());
}

/// The operand of the unary `Op` that defines `value`. Null gives null, so that calls nest.
template <typename Op>
Value matchUnary(Value value) {
  Op op = value ? value.getDefiningOp<Op>() : nullptr;
  return op ? op.getInput() : Value();
}

/// The operands of a commutative op of which one is a splat.
struct WithConstant {
  Value operand;
  double constant;
};

template <typename Op>
std::optional<WithConstant> matchWithConstant(Value value) {
  return matchEitherOrder<Op>(value, [](Value operand, Value other) -> std::optional<WithConstant> {
    if (std::optional<double> constant = getSplatValue(other))
      return WithConstant{operand, *constant};
    return std::nullopt;
  });
}

/// Whether `found` is `expected`, as nearly as a constant for a tensor `like` this would be.
bool isNear(double found, double expected, Value like);

/// A float tensor as `coefficient * factors / divisors`.
struct Product {
  double coefficient = 1;
  SmallVector<Value> factors, divisors;
};

/// Flattens multiplications, divisions and negations. Operands that `isAtom` accepts stay whole.
Product getProduct(Value value, function_ref<bool(Value)> isAtom = isShared);

/// Whether `value` is `coefficient` times `factors`, in any order and grouping.
bool isProduct(Value value, double coefficient, ArrayRef<Value> factors);

/// A tensor that broadcasts and reshapes spread over a full one: in row-major order, its elements
/// run along some axes of that. No size is compared, so dynamic shapes need no analysis.
class Spread {
public:
  /// Looks through the broadcasts and reshapes that make `full`.
  explicit Spread(Value full);

  /// Goes on to an operand of the elementwise op that makes the source.
  Spread follow(Value operand) const;

  Value getSource() const { return source; }
  /// The tensor that this was made from, or null after `follow`.
  Value getFull() const { return full; }

  /// Whether the source has one element for each position on `expected`, and is repeated along the
  /// other axes.
  bool runsAlong(ArrayRef<int64_t> expected) const;

  /// Whether `buildParameter` can give the source the static shape of `expected`.
  bool isParameter(ArrayRef<int64_t> expected) const;
  Value buildParameter(GraphBuilder &b, ArrayRef<int64_t> expected) const;

private:
  void lookThrough();

  Value full, source;
  RankedTensorType fullType;
  SmallVector<int64_t> axes;
  /// Past a reshape, the axes of the source are no longer those in `axes`.
  bool isReshaped = false;
};

/// A Product whose terms may be products again, before they are spread.
struct SpreadProduct {
  double coefficient = 1;
  SmallVector<Spread> factors, divisors;
};
SpreadProduct getSpreadProduct(Value value);

/// The `Reduction` that `spread` takes back to the shape of its input.
template <typename Reduction>
Reduction matchSpreadReduction(const Spread &spread) {
  auto op = spread.getSource().getDefiningOp<Reduction>();
  if (!op || !getKnownRank(op.getInput()) || op.getAxes().empty() ||
      !spread.runsAlong(getOtherAxes(getRank(op.getInput()), op.getAxes())))
    return nullptr;
  return op;
}

/// A tensor that is cut into equal pieces along an axis.
struct Tiling {
  Value source;
  int64_t axis;
};

/// The static tensor of which `pieces` are all the slices, in order.
std::optional<Tiling> matchTiling(ArrayRef<Value> pieces);

/// `transpose(source, permutation)`, not yet built.
struct Permuted {
  Value build(GraphBuilder &b) const { return b.transpose(source, permutation); }

  Value source;
  SmallVector<int64_t> permutation;
};

/// The tensor that has `matrices` along its first axis, if they are all the slices of one.
std::optional<Permuted> matchStack(ArrayRef<Value> matrices);

} // namespace mlir::ng::raising

#endif // NGDIALECT_LIB_TRANSFORMS_RAISING_MATCHERS_H
