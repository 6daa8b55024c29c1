//===- Loops.h - What passes ask of a kernel's loops ----------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GENERATOR_LOOPS_H
#define NGDIALECT_LIB_CONVERSION_GENERATOR_LOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::ng {

/// Marks a kernel whose anchor has decided its loops, work items and vectors.
constexpr StringLiteral kScheduledAttr = "ng_gen.scheduled";
inline bool isScheduled(Operation *kernel) { return kernel->hasAttr(kScheduledAttr); }

/// Marks a `math.exp` whose operand is never positive.
constexpr StringLiteral kAtMostZeroAttr = "ng_gen.at_most_zero";

/// How a loop that carries one value combines terms into it, if their order does not matter.
std::optional<vector::CombiningKind> getReductionKind(scf::ForOp loop);

/// Reads index computations as expressions, with one symbol for each value that they start from.
class IndexExpressions {
public:
  AffineExpr get(Value index);
  /// How much `index` grows when `variable` does by one, if that is a constant.
  std::optional<int64_t> getStride(Value index, Value variable);

private:
  DenseMap<Value, AffineExpr> symbols;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_GENERATOR_LOOPS_H
