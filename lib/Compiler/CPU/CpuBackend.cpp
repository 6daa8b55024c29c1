//===- CpuBackend.cpp - Artifacts for the CPU -----------------------------===//

#include "../Backends.h"
#include "HostProgram.h"

#include "ngdialect/Compiler/Pipelines.h"

using namespace mlir;
using namespace mlir::ng;

namespace {
struct CpuBackend final : Backend {
  LogicalResult compile(ModuleOp module, const CompileOptions &options,
                        Artifact &artifact) const override {
    const CpuTarget *target = CpuTarget::find(options.cpu, module.getLoc());
    if (!target)
      return failure();
    PassManager pm(module.getContext());
    buildCpuPipeline(pm, options);
    if (failed(pm.run(module)))
      return failure();
    return emitHostProgram(module, *target, artifact);
  }
};
} // namespace

std::unique_ptr<Backend> ng::createCpuBackend() { return std::make_unique<CpuBackend>(); }
