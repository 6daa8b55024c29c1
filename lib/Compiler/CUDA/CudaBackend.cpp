//===- CudaBackend.cpp - Kernels as PTX and cubins ------------------------===//

#include "../Backends.h"
#include "../GPU/KernelModule.h"
#include "../LLVMPasses.h"
#include "MathLibrary.h"
#include "Ptxas.h"

#include "ngdialect/Compiler/Pipelines.h"
#include "ngdialect/Conversion/CudaLibraryPasses.h"
#include "ngdialect/Conversion/GpuPasses.h"
#include "ngdialect/Conversion/GpuTarget.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"

#include <format>
#include <mutex>

using namespace mlir;
using namespace mlir::ng;

namespace {
struct PtxTarget {
  int64_t capability;
  /// The oldest that has the architecture and all that kernels use, so that most drivers take it.
  int version;
};
} // namespace

/// PTX runs on all later cards too, so a card that is not here takes the one before it.
static PtxTarget getPtxTarget(int64_t capability) {
  constexpr PtxTarget kNewestFirst[] = {{121, 88}, {120, 87}, {110, 90}, {103, 88}, {100, 86},
                                        {90, 86},  {89, 80},  {87, 80},  {86, 80},  {80, 80}};
  return *llvm::find_if(kNewestFirst,
                        [&](PtxTarget target) { return target.capability <= capability; });
}

static std::unique_ptr<llvm::TargetMachine> createMachine(PtxTarget target) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // Addresses in shared memory then take one register. LLVM has no other way to ask for that.
    llvm::cl::Option *shortPointers = llvm::cl::getRegisteredOptions().lookup("nvptx-short-ptr");
    shortPointers->addOccurrence(0, shortPointers->ArgStr, "true");
  });
  return createDeviceMachine("nvptx64-nvidia-cuda", std::format("sm_{}", target.capability),
                             std::format("+ptx{}", target.version));
}

static GpuLibraryPasses getLibraryPasses(const CompileOptions &options) {
  if (options.gpuKernels == "generated")
    return {};
  bool takesAll = options.gpuKernels == "libraries", allowsTf32 = options.precision == "tf32";
  return {
      .fuseComposites =
          [=](OpPassManager &pm) { pm.addPass(createCudaFuseLayersPass({takesAll, allowsTf32})); },
      .fuseContractions =
          [=](OpPassManager &pm) {
            pm.addPass(createCudaFuseProductsPass({takesAll, allowsTf32}));
          },
      .convertToHost = [=](OpPassManager &pm) { pm.addPass(createCudaToHostPass({allowsTf32})); }};
}

namespace {
struct CudaBackend final : DeviceBackend {
  StringRef getBaselineArch() const override { return "sm_80"; }

  LogicalResult buildPipeline(OpPassManager &pm, const CompileOptions &options,
                              Location loc) const override {
    std::optional<GpuTarget> target = GpuTarget::parse(options.gpuArch, loc);
    if (!target)
      return failure();
    if (target->capability == 0)
      return emitError(loc) << "the cuda back end compiles for sm_80 or later, not '"
                            << target->name << "'";
    buildGpuPipeline(pm, options, *target, getLibraryPasses(options));
    return success();
  }

  void buildKernelPipeline(OpPassManager &pm, const CompileOptions &options) const override {
    pm.addPass(createGpuToNVVMPass());
  }

  FailureOr<std::vector<DeviceCodePart::Image>>
  emitImages(gpu::GPUModuleOp kernels, const CompileOptions &options) const override {
    Location loc = kernels.getLoc();
    std::unique_ptr<llvm::TargetMachine> machine =
        createMachine(getPtxTarget(GpuTarget::parse(options.gpuArch, loc)->capability));
    llvm::LLVMContext context;
    std::unique_ptr<llvm::Module> module = translateKernels(kernels, *machine, context);
    if (!module)
      return failure();
    if (llvm::Error error = linkMathLibrary(*module))
      return emitError(loc, llvm::toString(std::move(error)));
    runLLVMPasses(*module, *machine, "default<O3>");
    std::string ptx = generateCode(*module, *machine, llvm::CodeGenFileType::AssemblyFile);

    llvm::Expected<std::optional<std::string>> cubin = assemble(ptx, machine->getTargetCPU());
    if (!cubin)
      return emitError(loc, llvm::toString(cubin.takeError()));
    std::vector<DeviceCodePart::Image> images;
    if (*cubin)
      images.push_back({"cubin", std::move(**cubin)});
    images.push_back({"ptx", std::move(ptx)});
    return images;
  }
};
} // namespace

std::unique_ptr<DeviceBackend> ng::createCudaBackend() { return std::make_unique<CudaBackend>(); }
