//===- Passes.h - Passes that share a model among back ends ---------------===//

#ifndef NGDIALECT_COMPILER_PASSES_H
#define NGDIALECT_COMPILER_PASSES_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ng {

/// The name of the back end that runs an op or a stage.
constexpr StringLiteral kBackendAttr = "ng.backend";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ngdialect/Compiler/Passes.h.inc"

} // namespace mlir::ng

#endif // NGDIALECT_COMPILER_PASSES_H
