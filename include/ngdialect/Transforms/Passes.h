//===- Passes.h - Passes from ng to ng ------------------------------------===//

#ifndef NGDIALECT_TRANSFORMS_PASSES_H
#define NGDIALECT_TRANSFORMS_PASSES_H

#include "ngdialect/Dialect/NgDialect.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ng {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ngdialect/Transforms/Passes.h.inc"

/// Expands the composite ops in `root` that `shouldExpand` accepts, and those in their expansions.
void decomposeAll(Operation *root, function_ref<bool(Operation *)> shouldExpand);

/// Does the work of `ng-resolve-sizes`.
void resolveSizes(Operation *root);

void populateSimplifyPatterns(RewritePatternSet &patterns);
void populateRaiseActivationPatterns(RewritePatternSet &patterns);

} // namespace mlir::ng

#endif // NGDIALECT_TRANSFORMS_PASSES_H
