//===- Spirv.cpp - From the LLVM dialect to SPIR-V ------------------------===//

#include "Spirv.h"
#include "../GPU/KernelModule.h"
#include "../LLVMPasses.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

using namespace mlir;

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
  std::unique_ptr<llvm::TargetMachine> machine = ng::createDeviceMachine("spirv64-unknown-unknown");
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

FailureOr<std::string> ng::emitSpirv(gpu::GPUModuleOp kernels) {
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
  return generateCode(*module, *machine, llvm::CodeGenFileType::ObjectFile, functions.release());
}
