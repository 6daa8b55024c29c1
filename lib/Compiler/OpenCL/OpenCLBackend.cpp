//===- OpenCLBackend.cpp - Kernels as SPIR-V ------------------------------===//

#include "../Backends.h"
#include "../GPU/KernelModule.h"
#include "../LLVMPasses.h"

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Conversion/GpuTarget.h"
#include "ngdialect/Conversion/OpenCLPasses.h"

#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

using namespace mlir;
using namespace mlir::ng;

/// The driver optimizes. LLVM's full pipeline would only bring in what SPIR-V cannot say, such as
/// integers of odd widths, so this one just takes apart the descriptors of memrefs.
constexpr StringLiteral kCleanUp = "function(instsimplify,early-cse,simplifycfg,adce),globaldce";

static std::unique_ptr<llvm::TargetMachine> createMachine() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeSPIRVTargetInfo();
    LLVMInitializeSPIRVTarget();
    LLVMInitializeSPIRVTargetMC();
    LLVMInitializeSPIRVAsmPrinter();
  });
  return createDeviceMachine("spirv64-unknown-unknown");
}

namespace {
struct OpenCLBackend final : DeviceBackend {
  StringRef getBaselineArch() const override { return "opencl"; }

  LogicalResult buildPipeline(OpPassManager &pm, const CompileOptions &options,
                              Location loc) const override {
    if (options.gpuKernels == "libraries")
      return emitError(loc, "the opencl back end has no libraries, and generates all its kernels");
    CompileOptions portable = options;
    portable.gpuArch += ",portable=1";
    std::optional<GpuTarget> target = GpuTarget::parse(portable.gpuArch, loc);
    if (!target)
      return failure();
    buildGpuPipeline(pm, portable, *target, {});
    return success();
  }

  void buildKernelPipeline(OpPassManager &pm, const CompileOptions &options) const override {
    pm.addPass(createEmulateF16Pass({options.gpuArch}));
    pm.addPass(createSCFToControlFlowPass());
    pm.addPass(createGpuToOpenCLPass());
    pm.addPass(createReconcileUnrealizedCastsPass());
  }

  FailureOr<std::vector<DeviceCodePart::Image>>
  emitImages(gpu::GPUModuleOp kernels, const CompileOptions &options) const override {
    llvm::LLVMContext context;
    std::unique_ptr<llvm::TargetMachine> machine = createMachine();
    std::unique_ptr<llvm::Module> module = translateKernels(kernels, *machine, context);
    if (!module)
      return failure();
    runLLVMPasses(*module, *machine, kCleanUp);
    // LLVM's SPIR-V back end keeps what it knows of a module in a global.
    static std::mutex mutex;
    std::scoped_lock lock(mutex);
    return std::vector<DeviceCodePart::Image>{
        {"spirv", generateCode(*module, *machine, llvm::CodeGenFileType::ObjectFile)}};
  }
};
} // namespace

std::unique_ptr<DeviceBackend> ng::createOpenCLBackend() { return std::make_unique<OpenCLBackend>(); }
