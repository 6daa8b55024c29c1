//===- CpuTarget.h - The processor that code is made for ------------------===//
//
// All that the code generator knows of a particular architecture is here.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_CONVERSION_CPUTARGET_H
#define NGDIALECT_CONVERSION_CPUTARGET_H

#include "mlir/IR/Location.h"
#include "mlir/IR/Types.h"
#include "mlir/Support/LLVM.h"

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace mlir::ng {

class CpuTarget {
public:
  /// The x86-64 or AArch64 processor with an LLVM name, or `native`. Gives null after reporting an
  /// error at `loc`.
  static const CpuTarget *find(StringRef name, Location loc);

  /// The width of the widest vector register.
  int64_t getVectorBits() const { return vectorBits; }
  int64_t getLaneCount(Type element) const { return vectorBits / element.getIntOrFloatBitWidth(); }
  int64_t getVectorRegisterCount() const { return vectorRegisterCount; }
  /// Whether vector additions have units of their own, which are idle during a direct product.
  bool hasSeparateAdders() const { return separateAdders; }
  /// The bytes of one core's first and second data cache.
  int64_t getL1Bytes() const { return l1Bytes; }
  int64_t getL2Bytes() const { return l2Bytes; }
  /// How many independent accumulators it takes to keep the arithmetic units busy.
  int64_t getAccumulatorCount() const { return 4; }

  struct Assembly {
    StringRef text, constraints;
  };
  /// Inline assembly for `x * y + sum` on whole vectors, in the register of `sum`, if LLVM has
  /// other forms to choose from.
  std::optional<Assembly> getAccumulation(Type element) const;

  /// As `uname -m` spells it.
  const std::string &getArchitecture() const { return architecture; }
  /// The instruction set extensions that code may use, as LLVM spells them.
  ArrayRef<std::string> getFeatures() const { return features; }

  std::unique_ptr<llvm::TargetMachine> createMachine() const;

private:
  std::string architecture, name, featureOverrides;
  std::vector<std::string> features;
  int64_t vectorBits = 128, vectorRegisterCount = 16;
  int64_t l1Bytes = 32 << 10, l2Bytes = 512 << 10;
  bool separateAdders = false;
};

} // namespace mlir::ng

#endif // NGDIALECT_CONVERSION_CPUTARGET_H
