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

/// Changes the order of axes in groups of ops where that saves transposes, or sinks them, and
/// returns whether it did. Its state spans the function, so it is not among
/// `populateSinkTransposePatterns`.
bool sinkTransposes(Operation *root);
/// What remarks call it, and what disables it as if it were a pattern.
constexpr StringLiteral kSinkTransposesName = "transpose-through-group";

void populateEliminateNoOpPatterns(RewritePatternSet &patterns);
void populateSimplifyPatterns(RewritePatternSet &patterns);
void populateSimplifyMovementPatterns(RewritePatternSet &patterns);
void populateCollapseDimsPatterns(RewritePatternSet &patterns);
void populateSinkTransposePatterns(RewritePatternSet &patterns);
void populateSinkReshapePatterns(RewritePatternSet &patterns);
void populateRaiseActivationPatterns(RewritePatternSet &patterns);
void populateRaiseAttentionPatterns(RewritePatternSet &patterns);
void populateRaiseBatchPatterns(RewritePatternSet &patterns);
void populateRaiseLstmPatterns(RewritePatternSet &patterns);
void populateRaiseNormalizationPatterns(RewritePatternSet &patterns);
void populateFoldScalePatterns(RewritePatternSet &patterns);
void populateFoldPaddingPatterns(RewritePatternSet &patterns);
void populateHoistStridePatterns(RewritePatternSet &patterns);
void populateBatchStepPatterns(RewritePatternSet &patterns);
void populateMergeSiblingPatterns(RewritePatternSet &patterns);

} // namespace mlir::ng

#endif // NGDIALECT_TRANSFORMS_PASSES_H
