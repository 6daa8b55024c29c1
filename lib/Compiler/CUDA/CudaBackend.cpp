//===- CudaBackend.cpp - Kernels as PTX and cubins ------------------------===//

#include "../Backends.h"
#include "../GPU/KernelModule.h"
#include "../LLVMPasses.h"
#include "MathLibrary.h"
#include "Ptxas.h"

#include "ngdialect/Compiler/DeviceBackend.h"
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

namespace {
struct CudaBackend final : DeviceBackend {
  CudaBackend() : DeviceBackend(kCudaPipelines) {}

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

std::unique_ptr<Backend> ng::createCudaBackend() { return std::make_unique<CudaBackend>(); }
