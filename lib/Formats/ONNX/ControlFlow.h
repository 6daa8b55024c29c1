//===- ControlFlow.h - Branches and loops whose shapes may vary -----------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_CONTROLFLOW_H
#define NGDIALECT_LIB_FORMATS_ONNX_CONTROLFLOW_H

#include "Node.h"

namespace mlir::ng::onnx_import {

/// Runs `onTrue` if `condition` is not 0, and else `onFalse`. With a static condition only that
/// side is built. The sides' results may differ in their sizes. They may differ in their ranks only
/// if the inputs' shapes decide, and `onFalse` is then an error when the model runs.
Values buildBranch(OpEmitter &b, AffineExpr condition, function_ref<Values()> onTrue,
                   function_ref<Values()> onFalse);

/// What passes from one iteration to the next.
struct LoopState {
  /// The tensors' sizes may change, but not their ranks.
  Values tensors;
  /// The loop ends when this is 0. Null if only the limit ends it.
  AffineExpr goesOn;
  /// These are never negative.
  SymbolicShape counters;
  /// From an iteration, tensors to collect. From the loop, those along a new first axis.
  Values stacked;
};

/// Repeats `step` at most `limit` times, and returns the last state. `step` is called again
/// whenever it turns out to change a size that it was built for.
LoopState buildLoop(OpEmitter &b, AffineExpr limit, const LoopState &initial,
                    function_ref<LoopState(AffineExpr iteration, const LoopState &)> step);

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_CONTROLFLOW_H
