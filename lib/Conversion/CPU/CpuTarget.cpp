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

static llvm::Triple getTriple() { return llvm::Triple(llvm::sys::getProcessTriple()); }

std::string CpuTarget::getArchitecture() const { return getTriple().getArchName().str(); }

std::optional<CpuTarget::Assembly> CpuTarget::getAccumulation(Type element) const {
  if (!element.isF32() || !llvm::is_contained(features, "fma"))
    return std::nullopt;
  return Assembly{"vfmadd231ps $2, $1, $0", "=v,v,v,0"};
}

std::unique_ptr<llvm::TargetMachine> CpuTarget::createMachine() const {
  std::string error;
  return std::unique_ptr<llvm::TargetMachine>(
      llvm::TargetRegistry::lookupTarget(getTriple(), error)
          ->createTargetMachine(getTriple(), name, featureOverrides, llvm::TargetOptions(),
                                llvm::Reloc::PIC_));
}

const CpuTarget *CpuTarget::find(StringRef name, Location loc) {
  static std::mutex mutex;
  static llvm::StringMap<CpuTarget> targets;
  std::scoped_lock lock(mutex);
  if (auto found = targets.find(name); found != targets.end())
    return &found->second;
  if (targets.empty()) {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
  }

  CpuTarget target;
  if (name == "native") {
    // A virtual machine may hide features that the processor's name implies.
    llvm::SubtargetFeatures overrides;
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      overrides.AddFeature(feature.first(), feature.second);
    target.name = llvm::sys::getHostCPUName();
    target.featureOverrides = overrides.getString();
  } else if (target.createMachine()->getMCSubtargetInfo()->isCPUStringValid(name)) {
    target.name = name;
  } else {
    emitError(loc) << "there is no " << target.getArchitecture() << " processor '" << name << "'";
    return nullptr;
  }

  std::unique_ptr<llvm::TargetMachine> machine = target.createMachine();
  for (const auto &feature : machine->getMCSubtargetInfo()->getEnabledProcessorFeatures())
    target.features.emplace_back(feature.Key);
  if (llvm::is_contained(target.features, "avx512f"))
    target.vectorBits = 512;
  else if (llvm::is_contained(target.features, "avx"))
    target.vectorBits = 256;
  if (target.vectorBits == 512 || getTriple().isAArch64())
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
