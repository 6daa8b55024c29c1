//===- DeviceBackend.cpp - Artifacts for a device -------------------------===//

#include "ngdialect/Compiler/DeviceBackend.h"

#include "ngdialect/Compiler/DeviceProgram.h"
#include "ngdialect/Conversion/GpuTarget.h"
#include "ngdialect/Dialect/Host/HostDialect.h"

#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace mlir::ng;

static size_t countOps(Operation *root) {
  size_t count = 0;
  root->walk([&](Operation *) { ++count; });
  return count;
}

/// Deals the kernels out to new modules in `container`, and lists each one's names in `parts`.
static void splitKernels(gpu::GPUModuleOp whole, ModuleOp container,
                         std::vector<DeviceCodePart> &parts) {
  SmallVector<std::pair<size_t, gpu::GPUFuncOp>> kernels;
  size_t opCount = 0;
  for (auto function : llvm::make_early_inc_range(whole.getOps<gpu::GPUFuncOp>())) {
    if (!function.isKernel())
      continue;
    opCount += kernels.emplace_back(countOps(function), function).first;
    function->remove();
  }
  // The number of parts follows from the model alone, so that the result does too.
  constexpr size_t kOpsPerPart = 4096, kMaxPartCount = 16;
  parts.resize(std::min({opCount / kOpsPerPart + 1, kMaxPartCount, kernels.size()}));

  // What is left are the functions and globals that kernels share.
  auto builder = OpBuilder::atBlockEnd(container.getBody());
  SmallVector<gpu::GPUModuleOp> modules;
  for (size_t part = 0; part < parts.size(); ++part) {
    modules.push_back(cast<gpu::GPUModuleOp>(builder.clone(*whole)));
    modules.back().setSymName("kernels_" + std::to_string(part));
  }
  llvm::stable_sort(kernels, [](auto &a, auto &b) { return a.first > b.first; });
  SmallVector<size_t> sizes(parts.size());
  for (auto [size, kernel] : kernels) {
    size_t smallest = llvm::min_element(sizes) - sizes.begin();
    sizes[smallest] += size;
    modules[smallest].getBody()->push_back(kernel);
    parts[smallest].kernels.push_back(kernel.getName().str());
  }
}

bool DeviceBackend::supports(Operation *op, const CompileOptions &options) const {
  auto isF64 = [](Type type) { return getElementTypeOrSelf(type).isF64(); };
  if (llvm::none_of(op->getOperandTypes(), isF64) && llvm::none_of(op->getResultTypes(), isF64))
    return true;
  std::optional<GpuTarget> target = GpuTarget::parse(
      options.gpuArch.empty() ? StringRef(pipelines.baselineArch) : options.gpuArch, op->getLoc());
  // Compiling refuses an architecture that cannot be read.
  return !target || target->hasF64;
}

LogicalResult DeviceBackend::compile(ModuleOp module, const CompileOptions &given,
                                     Artifact &artifact) const {
  CompileOptions options = given;
  if (options.gpuArch.empty())
    options.gpuArch = pipelines.baselineArch;
  MLIRContext *context = module.getContext();
  PassManager pm(context);
  if (failed(pipelines.buildPipeline(pm, options, module.getLoc())) || failed(pm.run(module)))
    return failure();

  OwningOpRef<ModuleOp> container = ModuleOp::create(module.getLoc());
  if (auto kernels = module.lookupSymbol<gpu::GPUModuleOp>(host::HostDialect::kKernelModule)) {
    splitKernels(kernels, *container, artifact.deviceCode);
    kernels.erase();
  }
  module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());

  PassManager kernelPasses(context);
  pipelines.buildKernelPipeline(kernelPasses.nest<gpu::GPUModuleOp>(), options);
  if (failed(kernelPasses.run(*container)))
    return failure();

  auto parts = llvm::to_vector(container->getOps<gpu::GPUModuleOp>());
  if (failed(failableParallelForEachN(context, 0, parts.size(), [&](size_t part) {
        FailureOr<std::vector<DeviceCodePart::Image>> images = emitImages(parts[part], options);
        if (succeeded(images))
          artifact.deviceCode[part].images = std::move(*images);
        return LogicalResult(images);
      })))
    return failure();
  return compileDeviceProgram(module, options, artifact);
}
