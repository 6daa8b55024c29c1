//===- RefineShapes.h - The steps of ng-refine-shapes ---------------------===//

#ifndef NGDIALECT_LIB_TRANSFORMS_SHAPES_REFINESHAPES_H
#define NGDIALECT_LIB_TRANSFORMS_SHAPES_REFINESHAPES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::ng {

/// The input with this name or else this position, or null after reporting an error.
BlockArgument findInput(func::FuncOp function, StringRef name);

/// Makes the type of `input` as static as `shape`, or reports that they disagree.
LogicalResult refineInput(func::FuncOp function, BlockArgument input, ArrayRef<int64_t> shape);

/// Infers all types again from those of the inputs, the function's own included.
LogicalResult propagateShapes(func::FuncOp function);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_TRANSFORMS_SHAPES_REFINESHAPES_H
