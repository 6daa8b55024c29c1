//===- KernelTable.h - A model's distinct kernels -------------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_HOST_KERNELTABLE_H
#define NGDIALECT_LIB_CONVERSION_HOST_KERNELTABLE_H

#include "ngdialect/Dialect/NgOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <unordered_map>

namespace mlir::ng {

/// Outlines fusions into a nested module, each distinct body once.
class KernelTable {
public:
  struct Entry {
    SymbolRefAttr kernel;
    /// Values for the kernel's arguments after the fusion's own.
    SmallVector<int64_t> offsets;
  };

  explicit KernelTable(ModuleOp parent);

  Entry add(FusionOp fusion);

private:
  ModuleOp module;
  std::unordered_multimap<size_t, func::FuncOp> kernelsByHash;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_HOST_KERNELTABLE_H
