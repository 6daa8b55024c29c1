//===- Work.h - How much an op computes -----------------------------------===//

#ifndef NGDIALECT_DIALECT_WORK_H
#define NGDIALECT_DIALECT_WORK_H

#include "mlir/IR/Operation.h"

namespace mlir::ng {

/// On an op of another dialect, the count of the op that it replaces.
constexpr StringLiteral kFlopsAttr = "ng.flops";

/// The multiplications and additions of a contraction by the direct method, one for each element
/// that an elementwise op or a reduction takes, and the sum of these within a fusion. It is 0 if a
/// size is dynamic.
int64_t countFlops(Operation *op);

/// The bytes of a fusion's operands and results, or 0 if a size is dynamic. Of an operand that is
/// only sliced, indexed or updated, just that part counts.
int64_t countBytes(Operation *fusion);

} // namespace mlir::ng

#endif // NGDIALECT_DIALECT_WORK_H
