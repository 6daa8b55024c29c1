//===- DevicePipelines.h - The passes of each back end for GPUs -----------===//

#ifndef NGDIALECT_COMPILER_DEVICEPIPELINES_H
#define NGDIALECT_COMPILER_DEVICEPIPELINES_H

#include "ngdialect/Compiler/Backend.h"

namespace mlir::ng {

/// Apart from the back ends, so that a tool with only passes links no code generator or linker.
struct DevicePipelines {
  /// What an empty `gpuArch` stands for. The functions below never see an empty one.
  StringLiteral baselineArch;

  /// Adds the passes that leave a host program with planned memory and a `gpu.module`. Reports at
  /// `loc` if the options do not suit this back end.
  LogicalResult (*buildPipeline)(OpPassManager &pm, const CompileOptions &options, Location loc);

  /// The kernels may then be split over several modules, none of them empty. Adds the passes that
  /// lower each to the LLVM dialect. `pm` is anchored on `gpu.module`.
  void (*buildKernelPipeline)(OpPassManager &pm, const CompileOptions &options);
};

extern const DevicePipelines kCudaPipelines, kOpenCLPipelines;

} // namespace mlir::ng

#endif // NGDIALECT_COMPILER_DEVICEPIPELINES_H
