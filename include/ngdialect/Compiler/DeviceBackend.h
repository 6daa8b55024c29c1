//===- DeviceBackend.h - What the back ends for GPUs share ----------------===//

#ifndef NGDIALECT_COMPILER_DEVICEBACKEND_H
#define NGDIALECT_COMPILER_DEVICEBACKEND_H

#include "ngdialect/Compiler/DevicePipelines.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::ng {

/// Compiles a model to a host program, which is native code, and to kernels for a device. The
/// runtime drives that device with the NgDevice module of the same name as the back end.
class DeviceBackend : public Backend {
public:
  LogicalResult compile(ModuleOp module, const CompileOptions &options,
                        Artifact &artifact) const final;
  bool supports(Operation *op, const CompileOptions &options) const override;

protected:
  explicit DeviceBackend(const DevicePipelines &pipelines) : pipelines(pipelines) {}

  /// Compiles one part of the kernels. Several are compiled at once on the context's threads, so
  /// this must run no passes and load no dialect.
  virtual FailureOr<std::vector<DeviceCodePart::Image>>
  emitImages(gpu::GPUModuleOp kernels, const CompileOptions &options) const = 0;

private:
  const DevicePipelines &pipelines;
};

} // namespace mlir::ng

#endif // NGDIALECT_COMPILER_DEVICEBACKEND_H
