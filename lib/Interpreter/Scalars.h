//===- Scalars.h - Ops on scalars, and between scalars and tensors --------===//

#ifndef NGDIALECT_LIB_INTERPRETER_SCALARS_H
#define NGDIALECT_LIB_INTERPRETER_SCALARS_H

#include "Primitive.h"

namespace mlir::ng {

using Evaluator = llvm::Expected<Data> (*)(Operation *op, ArrayRef<Datum> operands);

/// The evaluator of a constant, a size check, a `tensor` op or an op on scalars alone, or null.
Evaluator findScalarEvaluator(Operation *op);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_INTERPRETER_SCALARS_H
