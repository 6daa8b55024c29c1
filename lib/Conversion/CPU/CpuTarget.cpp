//===- CpuTarget.cpp - The processor that code is made for ----------------===//

#include "ngdialect/Conversion/CpuTarget.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <mutex>

using namespace mlir;
using namespace mlir::ng;

/// The architectures that the build links, with this machine's first, since both have a `generic`.
static SmallVector<StringRef> getArchitectures() {
  SmallVector<StringRef> architectures{"x86_64", "aarch64"};
  if (llvm::Triple(llvm::sys::getProcessTriple()).isAArch64())
    std::ranges::reverse(architectures);
  return architectures;
}

static void initializeArchitectures() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
}

static llvm::Triple getTriple(StringRef architecture) {
  return llvm::Triple(architecture, "unknown", "linux", "gnu");
}

static const llvm::Target &getBackend(const llvm::Triple &triple) {
  std::string error;
  return *llvm::TargetRegistry::lookupTarget(triple, error);
}

static bool hasProcessor(StringRef architecture, StringRef name) {
  llvm::Triple triple = getTriple(architecture);
  auto describe = [&](StringRef processor) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        getBackend(triple).createMCSubtargetInfo(triple, processor, ""));
  };
  // LLVM also knows the 32-bit x86 processors, and aborts when asked for their 64-bit code.
  return describe("")->isCPUStringValid(name) &&
         (!triple.isX86() || describe(name)->checkFeatures("+64bit"));
}

std::optional<CpuTarget::Assembly> CpuTarget::getAccumulation(Type element) const {
  if (!element.isF32() || !llvm::is_contained(features, "fma"))
    return std::nullopt;
  return Assembly{"vfmadd231ps $2, $1, $0", "=v,v,v,0"};
}

std::unique_ptr<llvm::TargetMachine> CpuTarget::createMachine() const {
  llvm::Triple triple = getTriple(architecture);
  return std::unique_ptr<llvm::TargetMachine>(getBackend(triple).createTargetMachine(
      triple, name, featureOverrides, llvm::TargetOptions(), llvm::Reloc::PIC_));
}

const CpuTarget *CpuTarget::find(StringRef name, Location loc) {
  static std::mutex mutex;
  static llvm::StringMap<CpuTarget> targets;
  std::scoped_lock lock(mutex);
  if (auto found = targets.find(name); found != targets.end())
    return &found->second;
  if (targets.empty())
    initializeArchitectures();

  CpuTarget target;
  SmallVector<StringRef> architectures = getArchitectures();
  if (name == "native") {
    // A virtual machine may hide features that the processor's name implies.
    llvm::SubtargetFeatures overrides;
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      overrides.AddFeature(feature.first(), feature.second);
    target.architecture = architectures.front();
    target.name = llvm::sys::getHostCPUName();
    target.featureOverrides = overrides.getString();
  } else {
    auto *found =
        llvm::find_if(architectures, [&](StringRef each) { return hasProcessor(each, name); });
    if (found == architectures.end()) {
      emitError(loc) << "there is no x86_64 or aarch64 processor '" << name << "'";
      return nullptr;
    }
    target.architecture = *found;
    target.name = name;
  }

  std::unique_ptr<llvm::TargetMachine> machine = target.createMachine();
  for (const auto &feature : machine->getMCSubtargetInfo()->getEnabledProcessorFeatures())
    target.features.emplace_back(feature.Key);
  if (llvm::is_contained(target.features, "avx512f"))
    target.vectorBits = 512;
  else if (llvm::is_contained(target.features, "avx"))
    target.vectorBits = 256;
  if (target.vectorBits == 512 || machine->getTargetTriple().isAArch64())
    target.vectorRegisterCount = 32;
  if (target.vectorBits == 512)
    target.l2Bytes = 1 << 20;
  // Earlier Zen cores have the adders too, but pair sums have been measured only on this one.
  if (target.name == "znver5") {
    target.separateAdders = true;
    target.l1Bytes = 48 << 10;
  }
  return &targets.try_emplace(name, std::move(target)).first->second;
}
