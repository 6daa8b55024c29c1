//===- Interpreter.h - Reference evaluation of ng -------------------------===//
//
// The oracle that back ends are checked against, and what folds constants. It shares nothing with
// the lowering. Floats are computed in `double`, and rounded once to the type of each result.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_INTERPRETER_INTERPRETER_H
#define NGDIALECT_INTERPRETER_INTERPRETER_H

#include "ngdialect/Interpreter/Tensor.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/Error.h"

namespace mlir::ng {

/// The results of a primitive op whose operands are all tensors, given their values. Fails, without
/// a diagnostic, for any other op, and if the operands break the op's rules.
FailureOr<SmallVector<ElementsAttr>> evaluateOnConstants(Operation *op,
                                                         ArrayRef<ElementsAttr> operands);

/// Runs a function that has no calls, composite ops or unranked tensors. Errors name the node.
class Interpreter {
public:
  /// `function` must outlive the interpreter, unchanged.
  static llvm::Expected<Interpreter> create(func::FuncOp function);

  /// `inputs` must fit the function's type, and a result may share elements with one. Several
  /// threads may call this at once, if the function's context has multithreading enabled.
  llvm::Expected<SmallVector<Tensor>> run(ArrayRef<Tensor> inputs, uint64_t callIndex) const;

  struct Plan;

private:
  explicit Interpreter(std::shared_ptr<const Plan> plan) : plan(std::move(plan)) {}

  std::shared_ptr<const Plan> plan;
};

} // namespace mlir::ng

#endif // NGDIALECT_INTERPRETER_INTERPRETER_H
