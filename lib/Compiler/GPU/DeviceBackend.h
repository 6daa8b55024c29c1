//===- DeviceBackend.h - What the back ends for GPUs share ----------------===//

#ifndef NGDIALECT_LIB_COMPILER_GPU_DEVICEBACKEND_H
#define NGDIALECT_LIB_COMPILER_GPU_DEVICEBACKEND_H

#include "ngdialect/Compiler/Backend.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::ng {

/// Compiles a model to a host program, which is native code, and to kernels for a device. The
/// runtime drives that device with the NgDevice module of the same name as the back end.
class DeviceBackend : public Backend {
public:
  LogicalResult compile(ModuleOp module, const CompileOptions &options,
                        Artifact &artifact) const final;

  /// Adds the passes that leave the host program, beside one `gpu.module` in the LLVM dialect.
  LogicalResult buildLowering(OpPassManager &pm, CompileOptions options, Location loc) const {
    if (options.gpuArch.empty())
      options.gpuArch = getBaselineArch();
    if (failed(buildPipeline(pm, options, loc)))
      return failure();
    buildKernelPipeline(pm.nest<gpu::GPUModuleOp>(), options);
    return success();
  }

protected:
  /// What an empty `gpuArch` stands for. The functions below never see an empty one.
  virtual StringRef getBaselineArch() const = 0;

  /// Adds the passes that leave a host program with planned memory and a `gpu.module`. Reports at
  /// `loc` if the options do not suit this back end.
  virtual LogicalResult buildPipeline(OpPassManager &pm, const CompileOptions &options,
                                      Location loc) const = 0;

  /// The kernels are then split over one `gpu.module` or more, none of them empty. Adds the passes
  /// that lower each to the LLVM dialect. `pm` is anchored on `gpu.module`.
  virtual void buildKernelPipeline(OpPassManager &pm, const CompileOptions &options) const = 0;

  /// Compiles one of those parts. Several are compiled at once on the context's threads, so this
  /// must run no passes and load no dialect.
  virtual FailureOr<std::vector<DeviceCodePart::Image>>
  emitImages(gpu::GPUModuleOp kernels, const CompileOptions &options) const = 0;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_GPU_DEVICEBACKEND_H
