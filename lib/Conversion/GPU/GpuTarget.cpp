//===- GpuTarget.cpp - What the generator knows of a GPU ------------------===//

#include "ngdialect/Conversion/GpuTarget.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::ng;

static void describeNvidiaCard(GpuTarget &target) {
  bool isForServers = target.capability % 10 == 0 && target.capability < 120;
  target.unitCount = !isForServers ? 84 : target.capability == 80 ? 108 : 132;
  target.subgroupWidth = 32;
  target.maxThreads = 1024;
  target.maxSharedBytes = (!isForServers ? 99 : target.capability == 80 ? 163 : 227) << 10;
}

/// Returns false if `key` is unknown, or cannot have that value.
static bool set(GpuTarget &target, StringRef key, int64_t value) {
  if (bool *flag = llvm::StringSwitch<bool *>(key)
                       .Case("f16", &target.hasF16)
                       .Case("f64", &target.hasF64)
                       .Case("portable", &target.isPortable)
                       .Default(nullptr)) {
    *flag = value;
    return value == 0 || value == 1;
  }
  if (key == "units")
    return (target.unitCount = value) > 0;
  if (key == "subgroup")
    return llvm::isPowerOf2_64(target.subgroupWidth = value) && value <= 64 &&
           (target.capability == 0 || value == 32);
  if (key == "threads")
    return value >= 64 && (target.maxThreads = llvm::bit_floor<uint64_t>(std::min(value, 1024L)));
  return key == "shared" && (target.maxSharedBytes = value) >= 32 << 10;
}

std::optional<GpuTarget> GpuTarget::parse(StringRef text, Location loc) {
  auto [name, settings] = text.split(',');
  GpuTarget target{name.str()};
  if (name != "opencl") {
    if (!name.consume_front("sm_") || !llvm::to_integer(name, target.capability, 10) ||
        target.capability < 80) {
      emitError(loc) << "a GPU's architecture is opencl, or sm_80 or later, not '" << target.name
                     << "'";
      return std::nullopt;
    }
    describeNvidiaCard(target);
  }
  for (StringRef setting : llvm::split(settings, ',')) {
    auto [key, number] = setting.split('=');
    int64_t value = 0;
    if (!setting.empty() && !(llvm::to_integer(number, value, 10) && set(target, key, value))) {
      emitError(loc) << "cannot generate code for a GPU with '" << setting << "'";
      return std::nullopt;
    }
  }
  return target;
}
