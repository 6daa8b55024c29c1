//===- TieStates.h - Inputs that take an output of the call before --------===//

#ifndef NGDIALECT_TRANSFORMS_TIESTATES_H
#define NGDIALECT_TRANSFORMS_TIESTATES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::ng {

/// Makes a state of each `INPUT=OUTPUT`, in a function with known ranks: they become the last
/// arguments and results, in this order, and each gets `ng.state`.
///
/// An output that is its input with more along one dynamic axis is *growing*. That axis is moved to
/// the front of both, so that a call adds to the end of the state's memory and moves nothing.
LogicalResult tieStates(func::FuncOp function, ArrayRef<std::string> ties);

/// For a growing state's `ng.state`, where its first axis stands for the user.
std::optional<int64_t> getGrowingAxis(Attribute state);

} // namespace mlir::ng

#endif // NGDIALECT_TRANSFORMS_TIESTATES_H
