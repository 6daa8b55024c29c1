//===- Pipelines.h - Pass pipelines and registration ----------------------===//

#ifndef NGDIALECT_COMPILER_PIPELINES_H
#define NGDIALECT_COMPILER_PIPELINES_H

#include "ngdialect/Compiler/Backend.h"
#include "ngdialect/Conversion/GpuTarget.h"

namespace mlir::ng {

/// What all back ends start with. It leaves one function, with known ranks and size checks.
void buildPreparationPipeline(OpPassManager &pm, const CompileOptions &options);

/// On a function: resolves sizes, canonicalizes, folds constants and merges equal ops.
void buildCleanUpPipeline(OpPassManager &function, const CompileOptions &options);

/// On a function with size checks: all of the graph optimizer but fusion, which is each back end's.
void buildGraphOptimizationPipeline(OpPassManager &function, const CompileOptions &options);

/// On a function: expands all composites but activations, which a library may yet take, and puts
/// channels last.
void buildPrimitivesPipeline(OpPassManager &function, const CompileOptions &options);

/// The whole graph optimizer, on any module. Ops of other dialects stay.
void buildOptimizePipeline(OpPassManager &pm, const CompileOptions &options);

/// From `ng` to linalg on tensors. Ops of other dialects stay.
void buildLowerToLinalgPipeline(OpPassManager &pm);

/// On from there to affine loops over buffers.
void buildLowerToAffinePipeline(OpPassManager &pm);

/// From a prepared model to the LLVM dialect.
void buildCpuPipeline(OpPassManager &pm, const CompileOptions &options);

/// Where a back end for GPUs adds the passes of its libraries. Each may be empty.
struct GpuLibraryPasses {
  using Hook = std::function<void(OpPassManager &)>;

  /// On the optimized function, and then on that with channels last and no composites but
  /// activations.
  Hook fuseComposites, fuseContractions;
  /// On the module, in place of `ng-gpu-to-host`.
  Hook convertToHost;
};

/// From a prepared model to a host program with planned memory, and a `gpu.module` of kernels for
/// `options.gpuArch`, which `target` has been read from.
void buildGpuPipeline(OpPassManager &pm, const CompileOptions &options, const GpuTarget &target,
                      const GpuLibraryPasses &libraries = {});

/// Adds the dialects that models and our pipelines use, with their extensions.
void registerDialects(DialectRegistry &registry);

/// Makes our passes and pipelines known to the command line.
void registerPassesAndPipelines();

} // namespace mlir::ng

#endif // NGDIALECT_COMPILER_PIPELINES_H
