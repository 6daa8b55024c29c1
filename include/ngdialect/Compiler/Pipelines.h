//===- Pipelines.h - Pass pipelines and registration ----------------------===//

#ifndef NGDIALECT_COMPILER_PIPELINES_H
#define NGDIALECT_COMPILER_PIPELINES_H

#include "ngdialect/Compiler/Backend.h"

namespace mlir::ng {

/// What all back ends start with. It leaves one function, with known ranks and size checks.
void buildPreparationPipeline(OpPassManager &pm, const CompileOptions &options);

/// On a function: resolves sizes, canonicalizes, folds constants and merges equal ops.
void buildCleanUpPipeline(OpPassManager &function, const CompileOptions &options);

/// On a function with size checks: all of the graph optimizer but fusion, which is each back end's.
void buildGraphOptimizationPipeline(OpPassManager &function, const CompileOptions &options);

/// The whole graph optimizer, on any module. Ops of other dialects stay.
void buildOptimizePipeline(OpPassManager &pm, const CompileOptions &options);

/// From `ng` to linalg on tensors. Ops of other dialects stay.
void buildLowerToLinalgPipeline(OpPassManager &pm);

/// On from there to affine loops over buffers.
void buildLowerToAffinePipeline(OpPassManager &pm);

/// From a prepared model to the LLVM dialect.
void buildCpuPipeline(OpPassManager &pm, const CompileOptions &options);

/// Adds the dialects that models and our pipelines use, with their extensions.
void registerDialects(DialectRegistry &registry);

/// Makes our passes and pipelines known to the command line.
void registerPassesAndPipelines();

} // namespace mlir::ng

#endif // NGDIALECT_COMPILER_PIPELINES_H
