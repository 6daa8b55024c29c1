//===- OpenCLBackend.cpp - Kernels as SPIR-V ------------------------------===//

#include "../Backends.h"
#include "../GPU/KernelModule.h"
#include "../LLVMPasses.h"
#include "ngdialect/Compiler/DeviceBackend.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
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
  std::unique_ptr<llvm::TargetMachine> machine = createDeviceMachine("spirv64-unknown-unknown");
  machine->setOptLevel(llvm::CodeGenOptLevel::None);
  return machine;
}

/// LLVM 22 remembers the labels of blocks by their function's address, and does not forget them
/// after a module. A function at an address that was used before would get the old labels.
static void createAtUnusedAddress(llvm::Function &function, llvm::MachineModuleInfo &info) {
  static DenseSet<llvm::MachineFunction *> used;
  static std::vector<std::vector<char>> plugs;
  while (!used.insert(&info.getOrCreateMachineFunction(function)).second) {
    info.deleteMachineFunctionFor(function);
    plugs.emplace_back(sizeof(llvm::MachineFunction));
  }
}

namespace {
struct OpenCLBackend final : DeviceBackend {
  OpenCLBackend() : DeviceBackend(kOpenCLPipelines) {}

  FailureOr<std::vector<DeviceCodePart::Image>>
  emitImages(gpu::GPUModuleOp kernels, const CompileOptions &options) const override {
    llvm::LLVMContext context;
    std::unique_ptr<llvm::TargetMachine> machine = createMachine();
    std::unique_ptr<llvm::Module> module = translateKernels(kernels, *machine, context);
    if (!module)
      return failure();
    runLLVMPasses(*module, *machine, kCleanUp);

    // The SPIR-V back end keeps what it knows of a module in a global.
    static std::mutex mutex;
    std::scoped_lock lock(mutex);
    auto functions = std::make_unique<llvm::MachineModuleInfoWrapperPass>(machine.get());
    for (llvm::Function &function : *module)
      if (!function.isDeclaration())
        createAtUnusedAddress(function, functions->getMMI());
    return std::vector<DeviceCodePart::Image>{
        {"spirv",
         generateCode(*module, *machine, llvm::CodeGenFileType::ObjectFile, functions.release())}};
  }
};
} // namespace

std::unique_ptr<Backend> ng::createOpenCLBackend() { return std::make_unique<OpenCLBackend>(); }
