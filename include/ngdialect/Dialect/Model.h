//===- Model.h - A module as a model --------------------------------------===//

#ifndef NGDIALECT_DIALECT_MODEL_H
#define NGDIALECT_DIALECT_MODEL_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::ng {

/// A module attribute that lists the files, besides the model's own, that it was read from.
constexpr StringLiteral kSourcesAttr = "ng.sources";
/// A module attribute: a dictionary of strings that say what the model is and where it comes from.
constexpr StringLiteral kMetadataAttr = "ng.metadata";
/// An attribute of arguments and results; see tieStates.
constexpr StringLiteral kStateAttr = "ng.state";

/// The function that running the model calls: `@main`, or else the only public one. Reports an
/// error if there is none.
FailureOr<func::FuncOp> getEntryFunction(ModuleOp module);

/// The `ng.name` of an argument, or else `input_0`, `input_1` and so on.
std::string getInputName(func::FuncOp function, unsigned position);
/// The `ng.name` of a result, or else `output_0`, `output_1` and so on.
std::string getOutputName(func::FuncOp function, unsigned position);

/// What to call `op` in a message: its node's name, or else its kind and line.
std::string getNodeLabel(Operation *op);

} // namespace mlir::ng

#endif // NGDIALECT_DIALECT_MODEL_H
