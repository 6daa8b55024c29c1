//===- ToHost.h - From fusions to a host program --------------------------===//

#ifndef NGDIALECT_CONVERSION_TOHOST_H
#define NGDIALECT_CONVERSION_TOHOST_H

#include "ngdialect/Transforms/Fusion.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::ng {

/// Replaces the entry function, in which all computation is in fusions, by a host program and a
/// module of kernels. `libraries` are those that the fusions name.
LogicalResult convertToHostProgram(ModuleOp module, ArrayRef<const KernelLibrary *> libraries);

} // namespace mlir::ng

#endif // NGDIALECT_CONVERSION_TOHOST_H
